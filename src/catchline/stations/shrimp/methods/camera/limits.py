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

# A photo's quality. Each is a factor or a step beyond nearly all of the training photos.
DARKER, BRIGHTER = 0.8, 1.25
WHITER = 0.1
# No photo passes with more of the body than this pure white, whatever training showed.
MOST_WHITE = 0.9
BLURRIER = 1.4
# An edge this narrow, as a share of the length, loses nothing that the checks look at.
HARMLESS_BLUR = 0.014
# Beyond these factors of the training lengths, the scale is wrong or the piece is no shrimp.
SHORTER, LONGER = 0.5, 2.0
