"""An agent of the OpenAI Agents SDK, with the tools in an engine of its own.

pip install openai-agents
python openai_agent.py MODEL "What does https://shop.example/item/1 cost?"
"""

import asyncio
import sys

from agents import Agent, Model, Runner, function_tool

import tabwright
from tabwright.tools import Toolset


async def ask(model: Model | str, question: str) -> str:
    async with tabwright.Engine() as engine:
        functions = Toolset(engine).functions()
        # A strict schema cannot hold `examples`, whose keys the model chooses.
        agent = Agent(
            name="Reader",
            model=model,
            tools=[function_tool(function, strict_mode=False) for function in functions],
        )
        return str((await Runner.run(agent, question)).final_output)


if __name__ == "__main__":
    print(asyncio.run(ask(sys.argv[1], sys.argv[2])))
