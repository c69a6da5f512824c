"""The camera's tuned numbers. The limits on a photo itself come from its training photos."""

# Training.
LEAST_PEELED = 10
# Fewer shell-on photos than this teach nothing that held-out ones can confirm.
LEAST_SHELL_ON = 5
# More photos of a kind add time and memory, and little else.
MOST_PHOTOS = 400
FOLDS = 5
# With fewer groups than this, they are lots or species, and single photos are held out.
LEAST_GROUPS = 10
SHRINKAGE = 0.1

# Each check's score is divided by this. Good shrimp stray farther on some checks than on others.
ROOM = {
    "broad": 1.0,
    "spot": 1.0,
    "shell": 1.3,
    "shape": 1.4,
    "texture": 1.5,
    "patch": 1.8,
    "tone": 2.8,
}
# The check `shell` gets more room until the faintest shell-on photos score only this.
CLEAR_SHELL_SCORE = 5.5
# The departure's usual median and mean step above it. A few dozen photos say little of a tail, so
# their own figures are averaged with these, which count as this many photos.
PRIOR, PRIOR_PHOTOS = (0.55, 0.92), 120

# A photo's quality. Each is a factor or a step beyond nearly all of the training photos.
DARKER, BRIGHTER = 0.8, 1.25
WHITER, WHITER_STEP = 1.3, 0.1
# No photo passes with more of the body than this pure white, whatever training showed.
MOST_WHITE = 0.93
BLURRIER = 1.4
# An edge this narrow, as a share of the length, loses nothing that the checks look at.
HARMLESS_BLUR = 0.014
# Beyond these factors of the training lengths, the scale is wrong or the piece is no shrimp.
SHORTER, LONGER = 0.5, 2.0
