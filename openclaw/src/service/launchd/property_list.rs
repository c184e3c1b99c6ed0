//! Reading a launchd job from its property list, and the environment file that OpenClaw gives it.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use crate::files;
use crate::service::parts::SIZE_LIMIT;
use crate::service::{Encoding, Flaw, Service, Setting, Source, Syntax, Variable, Word, launch};

pub fn read(service: &mut Service) -> Result<(), Flaw> {
    let source = source(service.file())?;
    service.sources.push(source.clone());
    let options = ParsingOptions { allow_dtd: true, nodes_limit: 20_000, ..Default::default() };
    let document = Document::parse_with_options(&source.text, options).map_err(malformed)?;
    let job = document.root_element().first_element_child().filter(|node| node.has_tag_name("dict"));
    let mut words = Vec::new();
    for (key, value) in entries(job.ok_or_else(|| malformed("it holds no <dict>"))?) {
        let place = source.at(value.range());
        match text(key).as_str() {
            "Label" => service.handle.name = text(value),
            "ProgramArguments" => words.extend(value.children().filter(Node::is_element).map(|word| Word {
                value: text(word),
                place: source.at(word.range()),
                syntax: Some(Syntax::Plist),
                is_known: true,
            })),
            "EnvironmentVariables" => service.variables.extend(entries(value).map(|(name, value)| Variable {
                name: text(name),
                value: text(value),
                place: source.at(name.range().start..value.range().end),
                syntax: Syntax::Plist,
            })),
            "WorkingDirectory" => {
                service.folder = Some(text(value).into());
                service.needs.push((text(value).into(), place.clone()));
            }
            _ => {}
        }
        let kind = value.tag_name().name();
        let value = if matches!(kind, "string" | "integer") { text(value) } else { kind.to_owned() };
        service.settings.push(Setting { key: text(key), value, place });
    }
    let command = without_guard(without_wrapper(&words, service), service);
    service.start = command.first().map(|word| word.place.clone());
    service.command = launch::unwrap(command.to_vec());
    Ok(())
}

/// The words of `ProgramArguments` as launchd gets them.
pub fn arguments(file: &Path) -> Option<Vec<String>> {
    let job = plist::Value::from_reader(Cursor::new(files::read(file, SIZE_LIMIT).ok()?)).ok()?;
    let words = job.into_dictionary()?.remove("ProgramArguments")?.into_array()?;
    words.into_iter().map(plist::Value::into_string).collect()
}

fn source(path: &Path) -> Result<Arc<Source>, Flaw> {
    let bytes = files::read(path, SIZE_LIMIT)?;
    if !bytes.starts_with(b"bplist") {
        return Ok(Source::decode(path, bytes)?);
    }
    let mut xml = Vec::new();
    plist::Value::from_reader(Cursor::new(&bytes)).and_then(|job| job.to_writer_xml(&mut xml)).map_err(malformed)?;
    let text = String::from_utf8_lossy(&xml).into_owned();
    Ok(Arc::new(Source { path: path.to_owned(), bytes, text, encoding: Encoding::Utf8 }))
}

fn malformed(why: impl std::fmt::Display) -> Flaw {
    Flaw::Malformed(format!("it is not a valid property list: {why}"))
}

fn entries<'a, 'text>(dict: Node<'a, 'text>) -> impl Iterator<Item = (Node<'a, 'text>, Node<'a, 'text>)> {
    dict.children().filter(|node| node.has_tag_name("key")).filter_map(|key| Some((key, key.next_sibling_element()?)))
}

fn text(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

/// Later releases keep the variables out of the property list: `[/bin/sh] WRAPPER FILE COMMAND...`.
fn without_wrapper<'a>(words: &'a [Word], service: &mut Service) -> &'a [Word] {
    let at = words.iter().take(2).position(|word| word.value.ends_with("-env-wrapper.sh"));
    let Some([wrapper, file, command @ ..]) = at.and_then(|at| words.get(at..)) else { return words };
    service.needs.extend([wrapper, file].map(|word| (PathBuf::from(&word.value), word.place.clone())));
    let Ok(source) = Source::read(Path::new(&file.value)) else { return command };
    for (start, line) in source.lines() {
        if let Some([export, assignment]) = shlex::split(line).as_deref()
            && export == "export"
            && let Some((name, value)) = assignment.split_once('=')
        {
            let place = source.at(start..start + line.len());
            service.variables.push(Variable { name: name.into(), value: value.into(), place, syntax: Syntax::Shell });
        }
    }
    command
}

fn without_guard<'a>(words: &'a [Word], service: &mut Service) -> &'a [Word] {
    match words {
        [shell, flag, _, name, command @ ..] if flag.value == "-c" && name.value == crate::service::GUARD => {
            service.guard = Some(shell.place.source.at(shell.place.range.start..name.place.range.end));
            command
        }
        _ => words,
    }
}
