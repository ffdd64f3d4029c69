"""Changes to accounts, from the command line or by an administrator on the page."""

from contextlib import closing, suppress

from pydantic import BaseModel

from interpreter.chats.accounts import Accounts, User, id_of, new_password
from interpreter.chats.audit import AuditLog
from interpreter.chats.lock import InUseError
from interpreter.chats.store import ChatStore


class Access(BaseModel):
    """It is shown once, since only its hashes are kept."""

    name: str
    admin: bool
    password: str | None = None
    """None if the caller has chosen it, or it has not changed."""
    api_key: str


class People:
    def __init__(self, accounts: Accounts, by: User | None = None) -> None:
        """`by` is None on the command line."""
        self._accounts, self._by = accounts, by
        self._audit = AuditLog(accounts.folder)

    def add(self, name: str, is_admin: bool = False, password: str | None = None) -> Access:
        made = new_password() if password is None else None
        user = self._accounts.add(name, made or password or "", is_admin)
        self._record("user_added", user, admin=user.is_admin)
        return self._with_a_key(user, "", made)

    def reset(self, name: str, password: str | None = None) -> Access:
        """Whoever had the old password may have made keys, so those go too."""
        user, made = self._accounts.named(name), new_password() if password is None else None
        self._accounts.set_password(user, made or password or "", keeps_keys=False)
        self._record("user_reset", user)
        return self._with_a_key(user, "", made)

    def set_admin(self, name: str, is_admin: bool) -> None:
        self._accounts.set_admin(user := self._accounts.named(name), is_admin)
        self._record("user_changed", user, admin=is_admin)

    def remove(self, name: str) -> None:
        self._accounts.remove(user := self._accounts.named(name))
        self._record("user_removed", user)

    def add_key(self, name: str, label: str = "") -> Access:
        return self._with_a_key(self._accounts.named(name), label)

    def revoke(self, name: str, key: str) -> None:
        self._accounts.revoke(user := self._accounts.named(name), key)
        self._record("key_revoked", user, key=id_of(key))

    def _with_a_key(self, user: User, label: str, password: str | None = None) -> Access:
        key = self._accounts.add_key(user, label)
        self._record("key_added", user, key=id_of(key))
        return Access(name=user.name, admin=user.is_admin, password=password, api_key=key)

    def _record(self, event: str, user: User, **facts: object) -> None:
        self._audit.record(event, self._by and self._by.name, account=user.name, **facts)


def delete_data_of_removed(accounts: Accounts) -> None:
    """If a server has the chats open, that does it, within seconds."""
    with suppress(InUseError), closing(ChatStore(accounts.folder.parent)) as store:
        for owner in accounts.removed():
            store.delete_all_of(owner)
            accounts.forget_removed(owner)
