"""`server()` starts the dashboard's state afresh, as after a restart. Its `tab()` is one browser tab."""

import itertools
import os
from pathlib import Path

import pandas as pd
import pytest

from segmentation.project.files import File
from segmentation.ui.server.sessions import Sessions

FIXTURES = Path(__file__).parents[1] / "fixtures"
OWNER = "a" * 32


class Tab:
    """A workspace whose every action is waited for. A path stands for an upload of that file."""

    def __init__(self, workspace):
        self.workspace = workspace

    def __getattr__(self, name):
        found = getattr(self.workspace, name)

        def act(*arguments, **keywords):
            found(*(self.uploaded(each) if isinstance(each, Path) else each for each in arguments), **keywords)
            return self.wait()

        return act if callable(found) else found

    def wait(self):
        if self.workspace.job:
            self.workspace.job.wait(None)
        assert "fault of ours" not in (self.workspace.message or "")
        return self

    @staticmethod
    def uploaded(path):
        file = File.temporary(path.name)
        file.path.write_bytes(path.read_bytes())
        return (file,)

    @property
    def result(self):
        return self.workspace.on_screen().result

    @property
    def names(self):
        return list(self.result.model.names)

    @property
    def customers(self):
        """Each customer's segment, orders and spend."""
        table = self.result.customers.set_index("customer_id")
        return {customer: tuple(row) for customer, *row in table[["segment", "frequency", "monetary"]].itertuples()}


class Server(Sessions):
    numbers = itertools.count()

    def _warm(self):
        """The sample would be segmented at every start."""

    def tab(self, owner=OWNER):
        return Tab(self.get(owner, str(next(self.numbers)), keeps=True))

    def last_shop(self, owner=OWNER):
        assert self.shops.all()
        self.start((tab := self.tab(owner)).workspace)
        return tab.wait()


@pytest.fixture
def server():
    return Server


@pytest.fixture
def home():
    return Path(os.environ["SEGMENTATION_HOME"])


@pytest.fixture
def orders():
    """136 orders of 2025, under plain headers."""
    table = pd.read_csv(FIXTURES / "small_orders.csv", dtype=str).sort_values("Placed", kind="stable")
    table = table.rename(columns={"Who": "customer_id", "Placed": "order_date", "Paid": "amount", "Contact": "email"})
    return table.assign(order_id=[f"A{n}" for n in range(len(table))])


@pytest.fixture
def export(orders, tmp_path):
    """Writes the orders from one day up to another."""

    def write(name, first="2025-01-01", last="2025-12-31"):
        orders[orders["order_date"].between(first, last)].to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write
