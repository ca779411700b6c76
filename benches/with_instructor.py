"""Asks the rows that examples/accuracy.rs measures, with the instructor library.

    python with_instructor.py URL FOLDER bookings > verdicts.jsonl
    llm-contract score verdicts.jsonl --labels FOLDER/bookings.jsonl

It has the same system prompt, examples, budget and retries as the row "Examples and rules", and
the same rules in instructor's own terms: a validator with a context, and a Literal.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal

import instructor
import openai
from instructor.core import InstructorRetryException
from pydantic import BaseModel, ValidationInfo, create_model, field_validator

MEASURED = 100
EXAMPLES = 6
JOBS = 4


class Booking(BaseModel):
    restaurant_name: str | None
    restaurant_type: str | None
    city: str | None
    country: str | None
    time: str | None
    party_size: int | None

    @field_validator("restaurant_name", "restaurant_type", "city", "country", "time")
    @classmethod
    def is_quote(cls, value: str | None, info: ValidationInfo) -> str | None:
        source = (info.context or {})["message"]
        if value is not None and (not value or value not in source):
            raise ValueError("must be copied exactly from the source text, or be null")
        return value


def task(folder: Path, name: str) -> tuple[type[BaseModel], str]:
    if name == "bookings":
        return Booking, "Extract the restaurant booking from the user's message."
    topics = tuple((folder / "banking-topics.txt").read_text().split())
    literal: Any = Literal
    ticket = create_model("Ticket", topic=(literal[topics], ...))
    return ticket, "Give the topic of the bank customer's message."


def opening(system: str, examples: list[dict[str, Any]]) -> list[Any]:
    messages = [{"role": "system", "content": system}]
    for row in examples:
        answer = json.dumps(row["value"], separators=(",", ":"), ensure_ascii=False)
        messages.append({"role": "user", "content": row["input"]})
        messages.append({"role": "assistant", "content": answer})
    return messages


def main() -> None:
    url, folder, name = sys.argv[1:]
    lines = (Path(folder) / f"{name}.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    model, system = task(Path(folder), name)

    def ask(row: dict[str, Any]) -> dict[str, Any]:
        server = openai.OpenAI(base_url=url, api_key="none")
        client = instructor.from_openai(server, mode=instructor.Mode.JSON_SCHEMA)
        counts: list[tuple[int, int]] = []
        client.on(
            "completion:response",
            lambda reply: counts.append((reply.usage.prompt_tokens, reply.usage.completion_tokens)),
        )
        try:
            value = client.create(
                model="smollm2",
                response_model=model,
                messages=[*opening(system, rows[-EXAMPLES:]), {"role": "user", "content": row["input"]}],
                context={"message": row["input"]},
                max_retries=2,
                temperature=0,
                max_tokens=120,
            ).model_dump()
        except (InstructorRetryException, instructor.core.IncompleteOutputException):
            value = None
        usage = {
            "input_tokens": sum(count[0] for count in counts),
            "output_tokens": sum(count[1] for count in counts),
        }
        return {
            "id": row["id"],
            "ok": value is not None,
            "value": value,
            "validation_attempts": len(counts),
            "usage": usage,
        }

    with ThreadPoolExecutor(JOBS) as pool:
        for verdict in pool.map(ask, rows[:MEASURED]):
            print(json.dumps(verdict), flush=True)


if __name__ == "__main__":
    main()
