"""The server's features, reached through Neovim's own keys."""

import pytest

from .project import CART, COUPON_LINE
from .waiting import eventually, eventually_contains, eventually_lacks

DROPPED = "dropped-without-bump"

# Has one of the official server's commands, and does nothing.
OFFICIAL_STAND_IN = """vim.lsp.start({ name = 'other', cmd = function(dispatchers)
    local capabilities = { executeCommandProvider = { commands = { 'beamtalk.flush' } } }
    return {
        request = function(_, _, reply) reply(nil, { capabilities = capabilities }) return true end,
        notify = function(method) return method ~= 'exit' or dispatchers.on_exit(0, 0) end,
        is_closing = function() return false end,
        terminate = function() end,
    }
end })"""


@pytest.fixture
def cart(nvim, project):
    nvim.edit_with_server(project.path("cart.bt"))
    return nvim


@pytest.fixture
def account(nvim, project):
    nvim.edit_with_server(project.path("account.bt"))
    return nvim


def lenses(nvim) -> str:
    return str(
        nvim.lua("vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {details = true}))")
    )


def test_a_deleted_field_is_reported_until_it_is_back(cart):
    cart.type("4Gdd")
    eventually_contains(cart.problems, DROPPED, "coupon")
    cart.type("u")
    eventually_lacks(cart.problems, DROPPED)


def test_a_bump_completes_to_its_hook(cart):
    cart.type('4Gccstate: voucher :: String = ""<Esc>ggoshapeVersion: 2<Esc>Go<CR>class mig')
    cart.type("<C-x><C-o>")
    eventually_contains(cart.text, "class migrateFromV1:")
    cart.type("<C-y>")
    text = eventually_contains(cart.text, "\n  class migrateFromV1: old", "#voucher", "#coupon")
    assert "class class" not in text
    assert "$" not in text
    cart.type("<Esc>")
    eventually(cart.problems, "".__eq__)


def selected(nvim) -> str:
    region = "vim.fn.getregion(vim.fn.getpos('v'), vim.fn.getpos('.'))[1]"
    return str(nvim.lua(f"vim.fn.mode() == 's' and {region} or ''"))


def complete(nvim, keys, written):
    nvim.type(f"{keys}<C-x><C-o>")
    eventually(lambda: nvim.lua("vim.fn.pumvisible()"))
    nvim.type("<C-y>")
    eventually_contains(nvim.text, written)


@pytest.mark.parametrize("typed", ["", "mig", "class mig"])
def test_the_hook_is_offered_at_the_depth_of_the_last_body(cart, typed):
    cart.run("set completeopt=menuone")
    hook = "+ price\n  class migrateFromV1: old -> Dictionary =>\n    old\n"
    complete(cart, f"ggoshapeVersion: 2<Esc>Go{typed}", hook)


def test_a_class_is_written_from_templates_and_class_names(nvim, project):
    nvim.edit_with_server(project.path("order_line.bt"))
    nvim.run("set completeopt=menuone")
    complete(nvim, "iact", "Actor subclass: OrderLine\n  state: name :: Integer = 0\n")
    for keys, next_placeholder in (("<Tab>", "name"), ("owner<Tab>", "Integer")):
        eventually(lambda: selected(nvim))
        nvim.type(keys)
        eventually(lambda: selected(nvim), next_placeholder.__eq__)
    complete(nvim, "Accou", "  state: owner :: Account = 0\n")
    complete(nvim, "<Esc>gg0cwCar", "Cart subclass: OrderLine")


def test_names_and_compiler_errors_are_left_to_the_official_server(cart):
    def offered():
        params = "vim.lsp.util.make_position_params(0, 'utf-16')"
        client = "vim.lsp.get_clients({ name = 'btshape' })[1]"
        reply = cart.lua(f"{client}:request_sync('textDocument/completion', {params}, 9000)")
        return [item["label"] for item in reply["result"]["items"]]

    cart.type("Gobroken => ]<Esc>ggostate: owner :: Accou<Esc>")
    eventually_contains(cart.problems, "syntax-error")
    eventually(offered, ["Account"].__eq__)
    official = cart.lua(OFFICIAL_STAND_IN)
    eventually_lacks(cart.problems, "syntax-error")
    assert offered() == []
    cart.lua("vim.lsp.get_client_by_id(...):stop()", official)
    eventually_contains(cart.problems, "syntax-error")


def test_hover_shows_the_chain(account):
    account.type("gg$K")
    eventually_contains(account.floating_text, "migrateFromV1:", "The owner became the holder")


def test_a_quick_fix_writes_the_migration(cart):
    cart.lua("rawset(vim.ui, 'select', function(items, _, choose) choose(items[1]) end) and nil")
    cart.type("4G0fccwvoucher<Esc>")
    eventually_contains(cart.problems, DROPPED)
    cart.type("gra")
    eventually_contains(cart.text, "shapeVersion: 2", "migrateFromV1:", "#voucher", "#coupon")
    eventually(cart.problems, "".__eq__)


def test_a_quick_fix_moves_a_field_into_a_value(nvim, project):
    project.write("offer.bt", 'Value subclass: Offer\n  field: coupon :: String = ""\n')
    nvim.edit_with_server(project.path("cart.bt"))
    nvim.lua("rawset(vim.ui, 'select', function(items, _, choose) choose(items[1]) end) and nil")
    nvim.type("4Gccstate: offer :: Offer = Offer new<Esc>")
    eventually_contains(nvim.problems, DROPPED, "coupon")
    nvim.type("gra")
    eventually_contains(nvim.text, "shapeVersion: 2", "Offer new: #{#coupon => (old at: #coupon)}")
    eventually(nvim.problems, "".__eq__)


def test_a_quick_fix_upgrades_a_stored_value_where_it_is_read(nvim, project):
    project.write("parcel.bt", "Value subclass: Parcel\n  field: grams :: Integer = 0\n")
    project.write(
        "shelf.bt",
        "Object subclass: Shelf\n"
        "  class pack: parcel :: Parcel => Binary serialize: parcel\n"
        "  class unpack: bytes -> Parcel => Binary deserialize: bytes\n",
    )
    project.commit()
    nvim.edit_with_server(project.path("parcel.bt"))
    nvim.lua("rawset(vim.ui, 'select', function(items, _, choose) choose(items[1]) end) and nil")
    nvim.type("Gofield: fragile = false<Esc>")
    eventually_contains(nvim.problems, "stored-value-changed", "fragile")
    nvim.type("gg]dgra")
    eventually_contains(nvim.text, "class upgrade: stored")
    eventually(nvim.problems, "".__eq__)
    nvim.run("wall")
    assert "Parcel upgrade: (Binary deserialize: bytes)" in project.read("shelf.bt")


def test_renaming_a_field_reaches_its_subclass_and_migrates_both(nvim, project):
    project.write("gift_cart.bt", "Cart subclass: GiftCart\n  isFree => self.total =:= 0\n")
    project.commit()
    nvim.edit_with_server(project.path("cart.bt"))
    nvim.lua("rawset(vim.ui, 'input', function(_, answer) answer('sum') end) and nil")
    nvim.type("3G0fogrn")
    eventually_contains(nvim.text, "state: sum", "self.sum := self.sum +", "migrateFromV1:")
    nvim.run("wall")
    assert "self.sum =:= 0" in project.read("gift_cart.bt")
    assert "shapeVersion: 2" in project.read("gift_cart.bt")


def test_what_a_rename_leaves_stays_in_the_quickfix_list(nvim, project):
    project.write("sum.bt", "Value subclass: Sum\n  field: total = 0\n")
    project.write("till.bt", "Object subclass: Till\n  f: a => a total\n  g: b => b total\n")
    project.commit()
    nvim.edit_with_server(project.path("sum.bt"))
    nvim.lua("rawset(vim.ui, 'input', function(_, answer) answer('amount') end) and nil")
    nvim.type("2G0fogrn")

    def listed_lines():
        return [item["lnum"] for item in nvim.lua("vim.fn.getqflist()")]

    eventually(listed_lines, lambda lines: lines == [2, 3])
    nvim.run("cfirst")
    nvim.type("cwamount<Esc>")
    eventually_contains(nvim.text, "a amount")
    eventually(listed_lines, lambda lines: lines == [3])


def test_the_lens_opens_the_history(account):
    eventually_contains(lambda: lenses(account), "v2", "1 migration")
    account.run("lua vim.lsp.codelens.run()")
    eventually_contains(account.pages, "Account", "owner", "holder")


def test_the_explain_command_takes_the_finding_on_the_line(cart):
    cart.type("4Gdd")
    eventually_contains(cart.problems, DROPPED)
    cart.type("]d:BtshapeExplain<CR>")
    eventually_contains(cart.floating_text, "shapeVersion")


def test_a_commit_clears_the_warning(cart, project):
    cart.run("4delete | write")
    eventually_contains(cart.problems, DROPPED)
    project.commit()
    eventually_lacks(cart.problems, DROPPED)


def test_an_outside_edit_of_the_superclass_is_followed(nvim, project):
    gift_cart = project.write("gift_cart.bt", "Cart subclass: GiftCart\n  state: note = nil\n")
    project.commit()
    nvim.edit_with_server(gift_cart)
    project.write("cart.bt", CART.replace(COUPON_LINE, ""))
    eventually_contains(nvim.problems, DROPPED, "coupon")
    project.git("checkout", "--quiet", ".")
    eventually_lacks(nvim.problems, DROPPED)


def test_options_apply_without_a_restart(account):
    account.type("Go<CR>broken => [1<Esc>")
    eventually_contains(account.problems, "syntax-error")
    eventually_contains(lambda: lenses(account), "1 migration")
    account.run("lua vim.g.btshape = { compiler_errors = false, code_lens = false }")
    eventually_lacks(account.problems, "syntax-error")
    eventually_lacks(lambda: lenses(account), "1 migration")


def test_a_restarted_server_takes_over_the_buffer(cart):
    (first,) = cart.server_ids()
    cart.run("BtshapeRestart")
    eventually(cart.server_ids, lambda ids: len(ids) == 1 and first not in ids)
    cart.type("4Gdd")
    assert eventually_contains(cart.problems, DROPPED).count(DROPPED) == 1


def test_opening_a_project_runs_none_of_its_python(start_neovim, environment, project):
    marker = project.root / "ran"
    (project.root / "pygls.py").write_text(f"open({str(marker)!r}, 'w')\n")
    # A careless `export PYTHONPATH=$PYTHONPATH:...` puts the working directory on the path.
    nvim = start_neovim(environment | {"PYTHONPATH": "."}, f"vim.fn.chdir([[{project.root}]])")
    nvim.edit_with_server(project.path("cart.bt"))
    assert not marker.exists()
