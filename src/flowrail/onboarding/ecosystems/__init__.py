"""One module for each family of tools. To add one, write its `Ecosystem` and list it here."""

from flowrail.onboarding.ecosystems.go import GO
from flowrail.onboarding.ecosystems.node import NODE
from flowrail.onboarding.ecosystems.python import PYTHON
from flowrail.onboarding.ecosystems.rust import RUST

ECOSYSTEMS = (PYTHON, NODE, RUST, GO)
