"""A web service that answers a question about a posted table with a typed value.

    python examples/table_service.py
    curl -F table=@examples/sales.csv -F "question=Which region has the highest total amount?" \\
        http://127.0.0.1:8000/top
"""

import sys
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Form, HTTPException, UploadFile
from pydantic import BaseModel

import interpreter

app = FastAPI()


class Top(BaseModel):
    name: str
    value: float


class Answer(BaseModel):
    top: Top
    warnings: list[str]


@app.post("/top")
async def top(table: UploadFile, question: Annotated[str, Form()]) -> Answer:
    """The upload is only passed on. It is first looked into in the sandbox."""
    try:
        upload = (table.filename or "table.csv", table.file)
        result = await interpreter.arun(question, upload, output_type=Top)
    except interpreter.InputError as error:
        raise HTTPException(400, str(error)) from error
    except interpreter.InterpreterError as error:
        raise HTTPException(503, str(error)) from error
    if result.output is None:
        raise HTTPException(422, result.warnings)
    return Answer(top=result.output, warnings=result.warnings)


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]) if sys.argv[1:] else 8000, log_level="warning")
