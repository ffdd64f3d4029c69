"""The commands for the accounts of a team server. They work while it runs."""

import contextlib
import json
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from interpreter.cli import flags, terminal
from interpreter.cli.flags import runtime_in, with_flags
from interpreter.cli.text_input import read_password

if TYPE_CHECKING:
    from interpreter.chats.accounts import Accounts
    from interpreter.library.service.people import Access, People

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name with which they sign in.")]
OwnPassword = Annotated[
    bool, typer.Option("--password-stdin", help="Read a password, rather than make one up.")
]

app = typer.Typer(rich_markup_mode=None)


@app.callback()
@with_flags("data_dir")
def users() -> None:
    """Manage the accounts of the team server."""


@app.command()
@with_flags("data_dir")
def add(
    context: typer.Context,
    name: Name,
    admin: Annotated[bool, typer.Option("--admin", help="The first user is one anyway.")] = False,
    password_stdin: OwnPassword = False,
    as_json: flags.Json = False,
) -> None:
    """Add a user, and print their password and API key."""
    with _people(context) as people:
        _print(people.add(name, admin, read_password() if password_stdin else None), as_json)


@app.command("list")
@with_flags("data_dir")
def list_users(context: typer.Context, as_json: flags.Json = False) -> None:
    """List the users, and the ids of their keys."""
    with _accounts(context) as accounts:
        found = [(user, accounts.keys(user)) for user in accounts.users()]
    if as_json:
        listing = [
            {"name": user.name, "admin": user.is_admin, "keys": [key._asdict() for key in keys]}
            for user, keys in found
        ]
        print(json.dumps({"users": listing}))
        return
    for user, keys in found:
        print(terminal.harmless(user.name + " (administrator)" * user.is_admin))
        for key in keys:
            print(
                terminal.harmless(
                    f"  key {key.id} of {date.fromtimestamp(key.created)} {key.label}"
                )
            )
    if not found:
        print(f"There are no users in {accounts.folder.parent}. Add one with `users add NAME`.")


@app.command()
@with_flags("data_dir")
def reset(
    context: typer.Context,
    name: Name,
    password_stdin: OwnPassword = False,
    as_json: flags.Json = False,
) -> None:
    """Replace a user's password and all their keys, and sign them out."""
    with _people(context) as people:
        _print(people.reset(name, read_password() if password_stdin else None), as_json)


@app.command()
@with_flags("data_dir")
def remove(
    context: typer.Context,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove a user, with their chats and files."""
    from interpreter.library.service.people import delete_data_of_removed  # noqa: PLC0415

    question = f"Delete {name}, with their chats and files, for good?"
    if not yes and terminal.has_a_user() and not terminal.confirm(question):
        raise typer.Exit(1)
    with _people(context) as people, _accounts(context) as accounts:
        people.remove(name)
        delete_data_of_removed(accounts)
    terminal.tell(f"{name} is removed.")


@app.command()
@with_flags("data_dir")
def admin(
    context: typer.Context,
    name: Name,
    off: Annotated[bool, typer.Option("--off", help="Take that away again.")] = False,
) -> None:
    """Make a user an administrator."""
    with _people(context) as people:
        people.set_admin(name, not off)
    terminal.tell(f"{name} is {'no' if off else 'an'} administrator.")


@app.command()
@with_flags("data_dir")
def key(
    context: typer.Context,
    name: Name,
    label: Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")] = "",
    as_json: flags.Json = False,
) -> None:
    """Make one more API key for a user."""
    with _people(context) as people:
        _print(people.add_key(name, label), as_json)


@app.command()
@with_flags("data_dir")
def revoke(
    context: typer.Context,
    name: Name,
    key: Annotated[str, typer.Argument(metavar="KEY", help="Its id, as `users list` shows it.")],
) -> None:
    """Revoke one of a user's API keys."""
    with _people(context) as people:
        people.revoke(name, key)
    terminal.tell("The key is revoked.")


def _accounts(context: typer.Context) -> "contextlib.closing[Accounts]":
    from interpreter.chats.accounts import Accounts  # noqa: PLC0415

    return contextlib.closing(Accounts(runtime_in(context).settings.data_dir))


@contextlib.contextmanager
def _people(context: typer.Context) -> Iterator["People"]:
    from interpreter.library.service.people import People  # noqa: PLC0415

    with _accounts(context) as accounts:
        yield People(accounts)


def _print(access: "Access", as_json: bool) -> None:
    if as_json:
        terminal.print_json(access)
        return
    print(terminal.harmless(f"Name:     {access.name}" + " (administrator)" * access.admin))
    if access.password:
        print(f"Password: {access.password}")
    print(f"API key:  {access.api_key}")
    terminal.tell("Pass this on now. It is not stored, and cannot be shown again.")
