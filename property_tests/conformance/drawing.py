"""Recipes that Hypothesis draws, for what the fixed games did not foresee."""

from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from multiprocessing import get_context
from tempfile import TemporaryDirectory

from regretcheck.property_tests.conformance.recipes import PATTERNS, PLACES, Recipe


@lru_cache(8)
def draw_recipes(seed: int, count: int) -> list[Recipe]:
    """Drawn in a child, since Hypothesis has global settings and writes to the current folder."""
    with TemporaryDirectory() as home, ProcessPoolExecutor(1, get_context("fork")) as child:
        return child.submit(_draw, seed, count, home).result()


def _draw(seed: int, count: int, home: str) -> list[Recipe]:
    import hypothesis
    from hypothesis import strategies as st
    from hypothesis.configuration import set_hypothesis_home_dir

    set_hypothesis_home_dir(home)

    def scale(least: int, most: int) -> st.SearchStrategy[float]:
        thirds = sorted(range(3 * least, 3 * most + 1), key=abs)
        return st.sampled_from([10 ** (third / 3) for third in thirds])

    recipes = st.builds(
        Recipe,
        horizon=st.sampled_from(range(3, 130)),
        dimension=st.sampled_from(range(1, 10)),
        shape=st.sampled_from(["box", "ball"]),
        place=st.sampled_from(list(PLACES)),
        pattern=st.sampled_from(list(PATTERNS)),
        G=scale(-4, 4),
        D=scale(-3, 3),
        curvature=st.just(0) | scale(-2, 0),
        delta=scale(-4, 3),
        slack=st.sampled_from([1, 1.25, 4]),
    )
    drawn: list[Recipe] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(recipes)
    def collect(recipe: Recipe) -> None:
        drawn.append(recipe)

    collect()
    return drawn
