"""By language, each fitted weight and the features that have it. `scoring.features` gives the notation."""

from chat.core.rules.fitted import ar, de, en, es, fr, hi, it, ja, ko, pt, ru, tr, zh

FITTED: dict[str, dict[float, str]] = {
    module.__name__.rpartition(".")[2]: module.WEIGHTS
    for module in (ar, de, en, es, fr, hi, it, ja, ko, pt, ru, tr, zh)
}
