"""The team page's routes for signing in, for one's own account, and for those of others."""

from datetime import date
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from interpreter.chats.accounts import SECONDS_OF_A_SESSION, Accounts, Session
from interpreter.chats.audit import AuditLog
from interpreter.library.service.errors import ForbiddenError
from interpreter.library.service.people import Access, People
from interpreter.server.page import views
from interpreter.server.page.arguments import Text, private_router
from interpreter.server.security.credentials import bearer_of
from interpreter.server.security.sessions import COOKIE, SIGN_IN
from interpreter.server.security.throttle import Guesses
from interpreter.server.state import Mine, Server

Flag = Annotated[bool, Body(embed=True)]

public_router, router = APIRouter(), private_router()
_guesses = Guesses()
_hashing = CapacityLimiter(1)  # each takes 64 MB and a core, and strangers can ask for it


async def _accounts(server: Server) -> Accounts:
    assert server.service.accounts
    return server.service.accounts


AllAccounts = Annotated[Accounts, Depends(_accounts)]


async def _own(chats: Mine, accounts: AllAccounts) -> People:
    """Or a key that has leaked could make others, which would outlive it."""
    if chats.user.key:
        raise ForbiddenError("An API key cannot change accounts. Sign in on the page.")
    return People(accounts, chats.user)


Own = Annotated[People, Depends(_own)]


async def _others(chats: Mine, people: Own) -> People:
    chats.require_admin("change accounts")
    return people


Others = Annotated[People, Depends(_others)]


@public_router.get(SIGN_IN, response_class=HTMLResponse)
def sign_in_page(accounts: AllAccounts) -> str:
    return views.render("sign_in.html", has_users=bool(accounts.users()))


@public_router.post(SIGN_IN)
async def sign_in(
    name: Text, password: Text, accounts: AllAccounts, request: Request, response: Response
) -> dict[str, str]:
    address = request.client.host if request.client else ""
    _guesses.count(name, address)
    session = await to_thread.run_sync(accounts.sign_in, name, password, limiter=_hashing)
    user = accounts.find(name)  # what was typed as a name may be a password
    event = "signed_in" if session else "sign_in_failed"
    AuditLog(accounts.folder).record(event, user and user.name, address=address)
    if not session:
        raise HTTPException(403, "That name and password do not match.")
    _guesses.forgive(name, address)
    is_secure = request.scope["scheme"] == "https"
    response.set_cookie(
        COOKIE, session.cookie, SECONDS_OF_A_SESSION, httponly=True, secure=is_secure
    )
    return {"token": session.token}


@router.post("/account/sign-out")
def sign_out(accounts: AllAccounts, request: Request, response: Response) -> None:
    accounts.sign_out(Session(bearer_of(request), request.cookies.get(COOKIE, "")))
    response.delete_cookie(COOKIE)


@router.get("/account", response_class=HTMLResponse)
def account(chats: Mine, server: Server, accounts: AllAccounts, _: Own) -> str:
    return views.render(
        "my_account.html",
        user=chats.user,
        keys=[(key, date.fromtimestamp(key.created)) for key in accounts.keys(chats.user)],
        people=accounts.users() if chats.user.is_admin else [],
        stored=server.service.store.bytes_of(chats.user.id),
        room=chats.tenant.quota.limit,
    )


@router.post("/account/password")
async def change_password(
    old: Text,
    new: Text,
    chats: Mine,
    accounts: AllAccounts,
    request: Request,
    response: Response,
    _: Own,
) -> dict[str, str]:
    """Their other browsers are signed out."""
    await sign_in(chats.user.name, old, accounts, request, Response())
    await to_thread.run_sync(accounts.set_password, chats.user, new, True, limiter=_hashing)
    return await sign_in(chats.user.name, new, accounts, request, response)


@router.post("/account/add-key")
def add_key(label: Text, chats: Mine, people: Own) -> Access:
    return people.add_key(chats.user.name, label)


@router.post("/account/revoke-key")
def revoke_key(key: Text, chats: Mine, people: Own) -> None:
    people.revoke(chats.user.name, key)


@router.post("/people/add")
def add_person(name: Text, people: Others) -> Access:
    return people.add(name)


@router.post("/people/reset")
def reset_person(name: Text, people: Others) -> Access:
    return people.reset(name)


@router.post("/people/admin")
def set_admin(name: Text, is_admin: Flag, people: Others) -> None:
    people.set_admin(name, is_admin)


@router.post("/people/remove")
def remove_person(name: Text, people: Others) -> None:
    people.remove(name)
