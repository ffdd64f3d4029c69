"""A web service that answers a question about a posted table with a typed value.

    python examples/table_service.py
    curl -F table=@examples/sales.csv -F "question=How many sales of Tea, for how much?" \\
        http://127.0.0.1:8000/tally
"""

import sys
from typing import Annotated

import uvicorn
from fastapi import FastAPI, Form, HTTPException, UploadFile
from pydantic import BaseModel

import interpreter

app = FastAPI()


class Tally(BaseModel):
    count: int
    total: float


class Answer(BaseModel):
    tally: Tally
    warnings: list[str]


@app.post("/tally")
async def tally(table: UploadFile, question: Annotated[str, Form()]) -> Answer:
    """The upload is only passed on. It is first looked into in the sandbox."""
    try:
        upload = (table.filename or "table.csv", table.file)
        result = await interpreter.arun(question, upload, output_type=Tally)
    except interpreter.InputError as error:
        raise HTTPException(400, str(error)) from error
    except interpreter.InterpreterError as error:
        raise HTTPException(503, str(error)) from error
    if result.output is None:
        raise HTTPException(422, result.warnings)
    return Answer(tally=result.output, warnings=result.warnings)


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[1]) if sys.argv[1:] else 8000, log_level="warning")
