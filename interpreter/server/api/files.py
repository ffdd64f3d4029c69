"""/v1/files, and how a file comes in and goes out."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict, Field, Json, WithJsonSchema
from starlette.datastructures import UploadFile

from interpreter.chats.uploads import StoredUpload
from interpreter.core.limits import PIECE
from interpreter.library.service.user_chats import UserChats
from interpreter.server.api.attachments import FILE
from interpreter.server.api.objects import Deleted, File, Page, Paging
from interpreter.server.page.exports import download
from interpreter.server.refusals import ParameterError
from interpreter.server.state import Mine

_MOST_FIELDS = 10

router = APIRouter(prefix="/files")


class FileForm(BaseModel):
    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]
    read_as: Json[dict[str, Any]] | None = Field(None, description="Corrects how it is read.")

    @property
    def name(self) -> str:
        """Some clients send the whole path."""
        return (self.file.filename or "").replace("\\", "/").rpartition("/")[2]

    def pieces(self) -> Iterator[bytes]:
        return iter(partial(self.file.file.read, PIECE), b"")


class _NewFile(FileForm):
    purpose: Literal["assistants", "user_data", "vision"]
    anchor: Literal["created_at"] = Field("created_at", alias="expires_after[anchor]")
    seconds: int | None = Field(None, alias="expires_after[seconds]", ge=1, le=10**9)


def body_of(**by_media_type: type[BaseModel]) -> dict[str, Any]:
    """For the OpenAPI document, of a route that reads its body itself."""
    types = {"form": "multipart/form-data", "json": "application/json"}
    content = {
        types[key]: {"schema": each.model_json_schema()} for key, each in by_media_type.items()
    }
    return {"requestBody": {"required": True, "content": content}}


@asynccontextmanager
async def form_in(request: Request, chats: UserChats) -> AsyncIterator[dict[str, object]]:
    """FastAPI would take in the whole file before anything could refuse it."""
    await to_thread.run_sync(
        chats.tenant.quota.check, int(request.headers.get("content-length", 1))
    )
    async with request.form(max_files=1, max_fields=_MOST_FIELDS) as form:
        if not isinstance(form.get("file"), UploadFile):
            raise ParameterError("file", "Send it as multipart/form-data, with a file name.")
        yield dict(form)


@router.post("", openapi_extra=body_of(form=_NewFile))
async def upload_file(request: Request, chats: Mine) -> File:
    async with form_in(request, chats) as form:
        given = _NewFile.model_validate(form)
        add = partial(
            chats.add_upload, given.name, given.file.size or 0, given.pieces(), given.read_as
        )
        expires = given.seconds and time.time() + given.seconds
        return _file(await to_thread.run_sync(partial(add, purpose=given.purpose, expires=expires)))


@router.get("")
def list_files(chats: Mine, paging: Annotated[Paging, Depends()], purpose: str = "") -> Page[File]:
    return paging.page_of(
        [_file(each) for each in chats.uploads() if purpose in ("", each.purpose)]
    )


@router.get("/{file_id}")
def get_file(file_id: str, chats: Mine) -> File:
    return _file(chats.upload(file_id.removeprefix(FILE)))


@router.get("/{file_id}/content", response_class=FileResponse)
def get_file_content(file_id: str, chats: Mine) -> FileResponse:
    upload = chats.upload(file_id.removeprefix(FILE))
    return download(chats.path_of(upload), upload.file)


@router.delete("/{file_id}")
def delete_file(file_id: str, chats: Mine) -> Deleted:
    """The containers that have it keep their copies."""
    chats.delete_upload(chats.upload(file_id.removeprefix(FILE)))
    return Deleted(id=file_id, object="file")


def _file(upload: StoredUpload) -> File:
    return File(
        id=FILE + upload.file.key,
        bytes=upload.file.size,
        created_at=int(upload.created),
        expires_at=int(upload.expires) if upload.expires else None,
        filename=upload.file.name,
        purpose=upload.purpose,
    )
