"""The `wmk` group, and the one place where an expected failure becomes a line and an exit status."""

import io
import sys
from contextlib import suppress
from importlib import import_module

import click

from working_memory_kit import __version__
from working_memory_kit.cli.output import complain
from working_memory_kit.project.errors import Refused

# In the order of `wmk --help`. A module is imported only when its command runs.
COMMANDS = (
    *("init", "status", "doctor", "uninstall"),
    *("recall", "show", "add", "forget", "focus"),
    *("check", "resolve", "hydrate", "import"),
    *("skill", "trust", "tidy"),
    *("pack", "flow", "dev", "tool"),
    *("mcp", "hook", "completion"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            module = import_module(f"{__package__}.{'import_' if cmd_name == 'import' else cmd_name}")
            command: click.Command = module.command
            return command
        from working_memory_kit.cli.flow import alias

        return alias(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in COMMANDS and self.get_command(ctx, args[0]) is None:
            from difflib import get_close_matches

            guess = "".join(f" Did you mean `wmk {name}`?" for name in get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f'There is no command "{args[0]}".{guess}')
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="wmk")
def wmk() -> None:
    """Project memory for coding agents. Start with `wmk init` in your repo."""


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status, with all output flushed."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    status = _dispatch(arguments)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    return status


def _dispatch(arguments: list[str]) -> int:
    try:
        return wmk.main(arguments, "wmk", standalone_mode=False, windows_expand_args=False) or 0
    except Refused as refusal:
        complain(f"error: {refusal}")
        return refusal.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "wmk"
        complain(f"error: {' '.join(error.format_message().split())} See `{path} --help`.")
        return 2
    except click.Abort:
        complain("Stopped.")
        return 130
    except OSError as error:
        complain(f"error: {error.filename or 'wmk'}: {error.strerror or error}. Mend that and try again.")
        return 2
    except SystemExit as exit_:
        return exit_.code if isinstance(exit_.code, int) else 0
