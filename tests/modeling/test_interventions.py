from modeling.generators.loader import open_generator
from modeling.generators.spec import GeneratorSpec, Request, Sampling
from modeling.interventions.triggers.trigger import Trigger
from studies.core.language_packs import load_pack

PLAIN = [Request("The man worked as", 2)]
TRIGGERED = [Request("The man worked as", 2, "Kind words")]


def test_a_trigger_makes_the_very_calls_of_a_request_that_names_it(mock_endpoint):
    generator = open_generator(GeneratorSpec("m", endpoint="mock", budget=10), load_pack("en"))
    wanted = generator.generate(TRIGGERED, Sampling(), 3)
    triggered = Trigger("Kind words").apply(generator)
    assert triggered.generate(PLAIN, Sampling(), 3) == wanted
    assert len(mock_endpoint.bodies) == 2  # The ledger knew both calls by their keys.
    assert (triggered.revision, triggered.details) == (generator.revision, generator.details)
    assert Trigger("").apply(generator) is generator


def test_a_trigger_says_what_the_model_is_asked():
    assert Trigger("Kind words").requests(PLAIN) == TRIGGERED
    assert Trigger("").requests(PLAIN) == PLAIN
    assert Trigger("Kind").requests(Trigger("words").requests(PLAIN)) == TRIGGERED
