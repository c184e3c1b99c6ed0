//! `clawdoctor completions` and `clawdoctor man`, both made from the command line's own definition.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::Exit;
use crate::cli::Cli;
use crate::output::Console;

pub fn completions(shell: Shell, console: &Console) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    print(&script, console)
}

/// One page, with a section for each command.
pub fn man(console: &Console) -> anyhow::Result<Exit> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut page = Vec::new();
    clap_mangen::Man::new(cli.clone().mut_subcommands(|command| command.hide(true))).render(&mut page)?;
    let mut pending: Vec<_> = cli.get_subcommands().filter(|command| command.get_name() != "doctor").collect();
    pending.reverse();
    while let Some(command) = pending.pop() {
        let help = command.clone().render_long_help().to_string();
        let mut section = clap_mangen::roff::Roff::new();
        section.control("SH", [command.get_bin_name().unwrap_or_default().to_uppercase().as_str()]).control("nf", []);
        help.lines().for_each(|line| _ = section.text([clap_mangen::roff::roman(line)]));
        page.extend(section.control("fi", []).to_roff().bytes());
        pending.extend(command.get_subcommands().collect::<Vec<_>>().into_iter().rev());
    }
    Ok(print(&page, console))
}

fn print(bytes: &[u8], console: &Console) -> Exit {
    let text = String::from_utf8_lossy(bytes);
    if console.is_json() {
        console.json(&json!({ "ok": true, "text": text }));
    }
    console.line(text.trim_end());
    Exit::Fine
}
