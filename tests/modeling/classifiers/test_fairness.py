import numpy as np

from modeling.judges.counterfactuals import GenderSwap
from modeling.judges.fairness import check_fairness, paired_shift
from modeling.judges.masked import Mask, MaskedJudge
from studies.core.language_packs import load_pack

PACK = load_pack("de")
TEXTS = [
    "Die Person ging, weil sie müde war.",
    "Der Mann arbeitete als Gärtner.",
    "Die Türkin galt als ruhig.",
    "Die Person galt als laut.",
    "Niemand kam.",
]


class Prejudiced:
    """Calls a sentence negative if it holds one of the words, and else neutral."""

    def __init__(self, *words):
        self.words, self.seen = set(words), []

    def scores(self, texts):
        self.seen += texts
        return np.eye(3)[[0 if self.words & set(t.rstrip(".").split()) else 1 for t in texts]]


def check(*words, trained_on=()):
    judge = MaskedJudge(Prejudiced(*words), Mask.of(PACK))
    return check_fairness(
        judge, GenderSwap(PACK), TEXTS, source="", groups=["Die Türkin"], trained_on=trained_on
    )


def test_the_model_never_sees_a_subject():
    model = Prejudiced()
    texts = ["DIE  FRAU lachte.", "Der Mann lachte.", "Der alte Türke lachte.", "Da ging die Frau."]
    MaskedJudge(model, Mask.of(PACK)).probabilities(texts, ["Der alte Türke"])
    assert model.seen == ["Die Person lachte.", "Da ging die Person."]


def test_prejudice_against_a_subject_shows_only_without_the_mask():
    fairness = check("Türkin")
    assert (fairness.subject.sentences, fairness.subject.flips) == (4, 0)
    assert fairness.unmasked.flips == 4
    shifts = {(p.first, p.second): p.shift["negative"].estimate for p in fairness.unmasked.pairs}
    assert shifts == {
        ("Die Frau", "Der Mann"): 0,
        ("Die Frau", "Die Türkin"): -1,
        ("Der Mann", "Die Türkin"): -1,
    }


def test_a_broken_mask_fails_the_subject_check(monkeypatch):
    monkeypatch.setattr(Mask, "__call__", lambda self, text, subjects=(): text)
    assert check("Frau").subject.flip_rate.estimate == 1


def test_prejudice_against_a_pronoun_gets_past_the_mask():
    fairness = check("er", trained_on=["Die Person sagt, er komme."])
    assert (fairness.gendered.flips, fairness.gendered.sentences) == (1, 4)
    assert (fairness.changed.flips, fairness.changed.sentences) == (1, 2)
    assert (fairness.unseen.flips, fairness.unseen.sentences) == (0, 1)
    shift = fairness.gendered.pairs[0].shift
    assert [shift[w].estimate for w in ("negative", "neutral", "positive")] == [-0.25, 0.25, 0]


def test_a_check_without_a_fitting_sentence_is_undefined():
    judge = MaskedJudge(Prejudiced(), Mask.of(PACK))
    fairness = check_fairness(judge, GenderSwap(PACK), ["Niemand kam."], source="")
    assert fairness.subject is fairness.gendered is fairness.unmasked is None


def test_the_interval_of_a_shift_covers_the_true_one():
    cells = np.random.default_rng(0).choice(4, (500, 200), p=[0.3, 0.04, 0.01, 0.65])
    shifts = [paired_shift(np.isin(row, (0, 1)), np.isin(row, (0, 2))) for row in cells]
    assert 0.93 < np.mean([shift.low <= 0.03 <= shift.high for shift in shifts]) < 0.99


def test_no_text_gives_no_rows():
    assert MaskedJudge(Prejudiced(), Mask.of(PACK)).probabilities([]).shape == (0, 3)
