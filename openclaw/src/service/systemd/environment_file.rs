//! The files of `EnvironmentFile=`, by the rules of systemd.exec(5): a shell's quotes, but no
//! `export`, no `$`, and no comment after a value.

use std::iter::Peekable;
use std::str::CharIndices;
use std::sync::Arc;

use crate::service::{Source, Syntax, Variable};

pub fn variables(source: &Arc<Source>) -> Vec<Variable> {
    let text = &source.text;
    let mut variables = Vec::new();
    let mut chars = text.char_indices().peekable();
    while let Some((start, first)) = chars.find(|(_, c)| !c.is_whitespace()) {
        let is_comment = matches!(first, '#' | ';');
        let Some((equals, '=')) = chars.find(|(_, c)| *c == '\n' || *c == '=' && !is_comment) else { continue };
        let value = value(&mut chars);
        let end = text[..chars.peek().map_or(text.len(), |(at, _)| *at)].trim_end().len();
        let name = text[start..equals].trim_end();
        if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            let place = source.at(start..end);
            variables.push(Variable { name: name.to_owned(), value, place, syntax: Syntax::EnvironmentFile });
        }
    }
    variables
}

fn value(chars: &mut Peekable<CharIndices>) -> String {
    let mut value = String::new();
    loop {
        while chars.next_if(|(_, c)| matches!(c, ' ' | '\t')).is_some() {}
        let Some((_, quote)) = chars.next_if(|(_, c)| matches!(c, '"' | '\'')) else { break };
        while let Some((_, c)) = chars.next().filter(|(_, c)| *c != quote) {
            match chars.next_if(|(_, next)| c == '\\' && quote == '"' && "\"\\`$\n".contains(*next)) {
                Some((_, '\n')) => {}
                Some((_, escaped)) => value.push(escaped),
                None => value.push(c),
            }
        }
    }
    let mut bare = String::new();
    while let Some((_, c)) = chars.next_if(|(_, c)| *c != '\n') {
        bare.extend(if c == '\\' { chars.next().map(|(_, c)| c).filter(|c| *c != '\n') } else { Some(c) });
    }
    value + bare.trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_systemd_reads() {
        let text = "# A=0\r\nA=1 # kept\r\n\n B = \"two \\\" $x\"\nC='l1\nl2'\nexport D=4\nnonsense\nE=a\\\nb\nF=";
        let found = variables(&Source::decode(std::path::Path::new("env"), text.into()).unwrap());
        let pairs: Vec<_> = found.iter().map(|variable| format!("{}={}", variable.name, variable.value)).collect();
        assert_eq!(pairs, ["A=1 # kept", "B=two \" $x", "C=l1\nl2", "E=ab", "F="]);
        assert_eq!(found[0].place.text(), "A=1 # kept");
    }
}
