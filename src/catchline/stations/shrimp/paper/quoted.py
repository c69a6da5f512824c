"""The shrimp paper's own scores: AT, AS and AP, in %."""

Scores = tuple[float, float, float]

MEASURES = ("AT", "AS", "AP")
# Its (a) to (e).
SPECIES = (
    "Panulirus argus",
    "Macrobrachium rosenbergii",
    "Penaeus chinensis",
    "Oratosquilla oratoria",
    "Metapenaeus ensis",
)
TRAINING_SPECIES = SPECIES[1]

# Table 2.
ONE_SPECIES: dict[str, Scores] = {
    "ensv-arbm": (88.7, 85.3, 92.0),
    "pca-knn": (74.0, 77.3, 70.7),
    "pca-svm": (72.7, 66.7, 78.7),
    "dwt-knn": (72.7, 73.3, 72.0),
    "dwt-elm": (77.4, 78.7, 76.0),
}
# Tables 3 and 4: AS and AP for each species. With 100 of each class, AT is their mean.
_BY_SPECIES = {
    "ensv-arbm": ((89, 90), (86, 92), (87, 89), (85, 90), (88, 86)),
    "pca-knn": ((77, 70), (77, 76), (78, 75), (75, 74), (75, 76)),
    "pca-svm": ((69, 77), (72, 77), (67, 75), (71, 78), (70, 75)),
    "dwt-knn": ((74, 74), (73, 73), (73, 71), (71, 71), (72, 71)),
    "dwt-elm": ((79, 78), (78, 77), (79, 79), (78, 77), (77, 77)),
    "yolov3": ((89, 94), (99, 99), (89, 65), (72, 95), (84, 67)),
    "rcnn": ((89, 92), (95, 91), (80, 72), (70, 90), (85, 64)),
}


def scores_on(species: str | None) -> dict[str, Scores]:
    """By method. None asks for the mean of the five, and a species that it lacks has no scores."""
    rows = [
        row
        for row, name in enumerate(SPECIES)
        if species is None or name.lower() == species.lower()
    ]
    scores = {}
    for method, pairs in _BY_SPECIES.items() if rows else ():
        shell_on, peeled = (sum(pairs[row][side] for row in rows) / len(rows) for side in (0, 1))
        scores[method] = (round((shell_on + peeled) / 2, 1), shell_on, peeled)
    return scores
