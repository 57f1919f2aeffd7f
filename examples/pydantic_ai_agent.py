"""A Pydantic AI agent, with the tools in an engine of its own.

pip install pydantic-ai
python pydantic_ai_agent.py anthropic:MODEL "What does https://shop.example/item/1 cost?"
"""

import asyncio
import sys

from pydantic_ai import Agent
from pydantic_ai.models import Model

import tabwright
from tabwright.tools import Toolset


async def ask(model: Model | str, question: str) -> str:
    async with tabwright.Engine() as engine:
        agent = Agent(model, tools=Toolset(engine).functions())
        return (await agent.run(question)).output


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1], sys.argv[2])))
