"""Drives a headless Neovim that has the repository as its only plugin."""

import contextlib
from pathlib import Path
from typing import Any

import pynvim

from .tools import REPOSITORY, program
from .waiting import eventually


def neovim_command(*setup: str, plugin: Path = REPOSITORY) -> list[str]:
    """`setup` holds Lua statements, run where a user's init.lua would be."""
    command = [program("nvim"), "--clean", "-n"]
    for statement in (f"vim.opt.runtimepath:prepend([[{plugin}]])", *setup):
        command += ["--cmd", f"lua {statement}"]
    return command


class Neovim:
    def __init__(self, environment: dict[str, str], *setup: str, plugin: Path = REPOSITORY) -> None:
        variables = [f"{name}={value}" for name, value in environment.items()]
        command = [*neovim_command(*setup, plugin=plugin), "--embed", "--headless"]
        self._nvim = pynvim.attach("child", argv=[program("env"), "-i", *variables, *command])

    def lua(self, expression: str, *arguments: object) -> Any:
        self._dismiss_prompt()
        return self._nvim.exec_lua(f"return {expression}", *arguments)

    def run(self, command: str) -> str:
        return str(self.lua("vim.fn.execute(...)", command))

    def type(self, keys: str) -> None:
        self._nvim.input(keys)

    def edit(self, file: Path) -> None:
        self.lua("vim.cmd.edit(vim.fn.fnameescape(...))", str(file))

    def edit_with_server(self, file: Path) -> None:
        self.edit(file)
        eventually(self.server_ids)

    def server_ids(self) -> list[int]:
        clients = "vim.lsp.get_clients({ name = 'btshape', bufnr = 0 })"
        return list(self.lua(f"vim.tbl_map(function(client) return client.id end, {clients})"))

    def wait_for_server(self) -> None:
        """It answers in order, so it has then dealt with all that came before."""
        request = "'btshape/explain', { code = '' }"
        client = "vim.lsp.get_clients({ name = 'btshape' })[1]"
        eventually(lambda: self.lua(f"{client}:request_sync({request}) ~= nil"))

    def text(self) -> str:
        return "\n".join(self.lua("vim.fn.getline(1, '$')")) + "\n"

    def messages(self) -> str:
        return self.run("messages")

    def problems(self) -> str:
        """The current buffer's errors and warnings, one a line."""
        found = self.lua("vim.diagnostic.get(0, { severity = { min = 'WARN' } })")
        return "\n".join(f"{each['code']}: {each['message']}" for each in found)

    def floating_text(self) -> str:
        return str(
            self.lua("""vim.iter(vim.api.nvim_list_wins())
                :filter(function(win) return vim.api.nvim_win_get_config(win).relative ~= '' end)
                :map(function(win) return vim.fn.getbufline(vim.fn.winbufnr(win), 1, '$') end)
                :flatten():join('\\n')""")
        )

    def pages(self) -> str:
        """The text of the windows that show a history or a rehearsal."""
        return str(
            self.lua("""vim.iter(vim.fn.tabpagebuflist())
                :filter(function(buffer) return vim.bo[buffer].filetype == 'btshape' end)
                :map(function(buffer) return vim.fn.getbufline(buffer, 1, '$') end)
                :flatten():join('\\n')""")
        )

    def close(self) -> None:
        self.type("<C-\\><C-n>")
        with contextlib.suppress(EOFError, OSError):
            self._nvim.command("qall!")
        self._nvim.close()

    def _dismiss_prompt(self) -> None:
        """A hit-enter prompt would hold up every other request for good."""
        if self._nvim.api.get_mode() == {"mode": "r", "blocking": True}:
            self.type("<CR>")
