"""Give a deepagents agent the context that governs a path: python deepagents_agent.py PATH

The model here is a stand-in that runs offline and prints the prompt that it gets. Put your own in its place.
"""

import sys

from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel

import resolver


class PrintingModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *arguments, **options):
        print(messages[0].text)
        return super()._generate(messages, *arguments, **options)


path = sys.argv[1]
manifest = resolver.resolve(path)
if manifest["status"] == "hold":
    sys.exit(resolver.show(path))

agent = create_deep_agent(
    model=PrintingModel(messages=iter(["Done."])),
    backend=FilesystemBackend(root_dir=manifest["root"], virtual_mode=True),
    memory=resolver.deepagents_memory(path),
)
agent.invoke({"messages": [{"role": "user", "content": f"Add a test for {path}."}]})
