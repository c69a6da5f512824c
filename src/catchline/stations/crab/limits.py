"""Every tuned limit of the default method and of the checks that all methods share.

They were chosen on drawn crabs, and while looking at the real photos that docs/results/crab.md
scores. The limits that users may change are options instead. A "chance" is a network's output,
from 0 to 1, and a shell's "size" is the geometric mean of its length and width.
"""

# --- Any photo

MIN_PHOTO_SIDE_PX = 32
# A frame whose grey levels span less than this shows nothing.
MIN_CONTRAST_GREY = 8
# So does one in which under this share of the pixels differ this much from their surroundings.
MIN_DETAIL_SHARE, MIN_DETAIL_GREY = 0.005, 5
# A frame is noise if smoothing leaves under this share of its contrast.
MIN_SMOOTH_CONTRAST_SHARE = 0.2
# At this grey level and above, the camera has clipped.
CLIPPED_GREY = 250

# --- Finding the shell

# The finder's cells vote above this chance.
MIN_VOTE_CHANCE = 0.15
# A candidate is a crab if it is likely to both networks, or certain to the finder and possible to
# the tracer. A sure one ends the search, and only a sure one is `ok`.
POSSIBLE_CHANCE, LIKELY_CHANCE, SURE_CHANCE, CERTAIN_CHANCE = 0.1, 0.55, 0.8, 0.94
# The finder alone may place a belly above the first, if no other candidate is above the second.
PLAIN_CHANCE, RIVAL_CHANCE = 0.85, 0.7
# Candidates nearer than this many sizes are the same crab.
SAME_CRAB_DISTANCE = 0.75
# A candidate under this share of the first crab's size may be its claw, so it has to be sure.
MAX_CLAW_SIZE = 0.6
# The chance that a close-up of the rim misleads, as marks on a real shell can.
FALSE_EDGE_CHANCE = 0.05

# --- Trusting the shell

MIN_SHELL_PX = 40
# In any one view. Low, because real bellies look less like bellies to the tracer than drawn ones.
MAX_BELLY_CHANCE = 0.06
# A sharp photo's edges are up to this wide, however few pixels the shell has.
SHARP_EDGE_PX = 1.0
# Shares of the shell's size: the gap to the frame's edge, and the width of its edges.
MIN_FRAME_MARGIN, MAX_BLUR = 0.02, 0.0135
# Shares of the length: the error that the tracer expects, and that with its views' scatter added.
MAX_EXPECTED_ERROR, MAX_LENGTH_ERROR = 0.04, 0.055
# The screener's log-odds: a second crab is possible above the first, and plain above the second.
MAYBE_SECOND_CRAB_LOG_ODDS, SECOND_CRAB_LOG_ODDS = -0.4, 3.0
# Likewise for a hidden front or rear, and for cover elsewhere on the shell.
HIDDEN_END_LOG_ODDS, COVERED_LOG_ODDS = 1.2, -1.5
# With all three below this, one view is enough. Otherwise a closer one is averaged in.
PLAINLY_SOUND_LOG_ODDS = -2.0
# Each sign of an unseen end (shell/evidence.py): its median on sound crabs, and the step from there
# to the value that a tenth of them pass. One sign counts for at most the first number of
# steps, since string or a marking can raise it alone. A shell is in doubt above the second in all.
RIM_SIGNS = {
    "hidden_end": (-2.8, 2.0),
    "asymmetry": (0.04, 0.03),
    "rim_colour": (1.3, 0.7),
    "strangeness": (0.23, 0.17),
    "light_step": (0.06, 0.15),
}
MAX_SIGN_STEPS, MAX_RIM_SUSPICION = 3.0, 3.6
# The paper's circle may differ from the traced length by this share.
MAX_CIRCLE_MISFIT = 0.1

# --- Weight and length

# No crab in the trade lies outside these, but kilograms, centimetres and an inverted scale do.
MIN_WEIGHT_G = 3
MIN_LENGTH_MM, MAX_LENGTH_MM = 15, 300
CALLIPER_ERROR_MM = 0.05
# A weight is impossible only if this many standard errors of length cannot explain it.
IMPOSSIBLE_WEIGHT_SD = 2.5
# A shell that is wider for its length than a mitten crab's may weigh that much more.
MITTEN_WIDTH_OVER_LENGTH = 1.1

# --- The belly and the sex

# A body whose centre is nearer the frame than this share of its window is not all in view.
MIN_BELLY_MARGIN = 0.3
MAX_CLIPPED_APRON_SHARE = 0.5
# The frame's clipped share may pass the greatest in training by this much.
CLIPPED_SHARE_MARGIN = 0.75
# A belly is blurred below this share of the sharpness that 95% of the training photos had.
MIN_SHARPNESS_SHARE = 0.75
# The locator's strength: below the first it searches again, and above the second it is a crab.
WEAK_BODY_STRENGTH, PLAIN_BODY_STRENGTH = 0.22, 0.42
# Another place is tried as a second crab if it has this share of the first one's strength.
RIVAL_STRENGTH_SHARE = 0.5
MIN_PHOTOS_OF_EACH_SEX = 5
# Views are taken until this confidence is reached, up to this many.
DECISIVE_CONFIDENCE, MAX_BELLY_VIEWS = 0.97, 6
# A body is unfamiliar beyond this many times the median distance of held-out bellies. The limit is
# tight because another species lies only a little further off.
BODY_DISTANCE_MARGIN = 1.11
# How much one view's distance varies, as a share of its limit. Views are taken until their mean
# lies one standard error inside the limit, or this many outside.
FAMILIARITY_SCATTER, PLAINLY_UNFAMILIAR_SD = 0.04, 3.0
# Surely a belly: a familiar body, whose apron lies within this share of its own limit.
FAMILIAR_APRON_SHARE = 0.88
# Surely a belly, for a model that stores no `sight`: the share of the apron's limit, and the least
# score where the sexes score +1 and -1.
FAMILIAR_DISTANCE_SHARE, PLAIN_SEX_SCORE = 0.8, 0.5
# The prior on the calibration's slope, which keeps a few lucky photos from claiming certainty.
SLOPE_PRIOR_SD = 8.0

# --- Grades

# The standard errors of length within which a grade must hold. A recipe's limit must hold with 95%
# confidence. A learned grade's own confidence already counts the usual measuring error.
RECIPE_LENGTH_SD, LEARNED_LENGTH_SD = 1.645, 1.0
MIN_GRADED_CRABS = 6
# A measure is learned from if this share of the labelled crabs have it.
MIN_MEASURE_COVERAGE = 0.8
# Grades follow the edible share if limits on it give this share of them.
MIN_SHARE_AGREEMENT = 0.9
# In the training crabs' standard deviations: how far off a missing measure may be, and how far a
# given one may be before it is doubted.
MISSING_MEASURE_SD, MAX_MEASURE_SD = 2.0, 5.0
# Where the shell's grey counts, the belt's may leave its range in training by this share.
BACKGROUND_GREY_MARGIN = 0.08
# A scale error above this is taken for a slip of the keys, and noted.
MAX_USUAL_WEIGHT_ERROR_G = 10.0
