"""What follows from premises: closures, covers, designs, and the atlas of all structures."""

from cieq.explore.consequences import closure
from cieq.explore.designs import design
from cieq.explore.equivalence import compare, cover
from cieq.explore.exploration import atlas

__all__ = ["atlas", "closure", "compare", "cover", "design"]
