//! The `sweatbox` command. It uses the library's public interface and nothing else.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
