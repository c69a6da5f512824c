"""Every tuned limit that decides a fish's status, or sets a label aside.

The outline's ranges hold 21 real fish from sardine to catfish, six real scans and the simulator's
species, with room on each side. The others were chosen on the simulator, on the six scans, and on
the floor benchmark's designed kinds of fault. Grid and filter sizes stay beside their code.
"""

# One whole fish. Anything else is `invalid`.

MIN_LENGTH_MM, MAX_LENGTH_MM = 55.0, 2500.0
MIN_THICKNESS_MM = 4.0
MIN_LENGTH_TO_WIDTH = 1.3
# The section just inside each end, as a share of the largest.
MAX_SMALL_END, MAX_LARGE_END = 0.6, 0.45
# How much bulkier the front is than the rear, as a logarithm. Under the second, it is `unsure`.
MIN_TAPER, CLEAR_TAPER = 0.08, 0.25
# One body has one ridge, swells once, and fills most of its convex hull.
MAX_TWIN_RIDGE_SHARE, MAX_CONSTRICTION, MIN_SOLIDITY = 0.08, 0.3, 0.8
# A fish on another ends in a step. As shares of the thickness: its rise, and its foot's height.
CLIFF_RISE, CLIFF_FOOT = 0.15, 0.35
# How long such a step may be, in lengths of the fish.
MAX_CLIFF = 0.25
# A second object counts as a fish if its larger end is under this share of its largest section.
# The second is for a wedge, such as half a fish, whose ragged end may pass for a blunt snout.
NEIGHBOUR_END, WEDGE_END = 0.3, 0.17
# With no belt in view, how much of a pointed fish's thickness may touch the scan's edge.
MAX_HEIGHT_AT_BORDER = 0.85
# How far a usual cross-section dips below a chord, as a share of the thickness. A fish's bulges.
MAX_SECTION_DIP = 0.02
# The head network's chance that no head shows. Above the first, the fish is `unsure`.
DOUBTFUL_HEAD, NO_HEAD = 0.25, 0.95

# A fish's outline. Outside any range it is `unsure`. `checks.proportions` defines each.

PROPORTIONS = {
    "width": (0.09, 0.8),
    "thickness": (0.05, 0.4),
    "snout_width": (0.0, 0.75),
    "peduncle_width": (0.0, 0.72),
    "outline_ripple": (0.0, 0.22),
    "ridge_ripple": (0.0, 0.22),
    "midline_kink": (0.0, 0.09),
}
# Thickness over width, at mid-body. Above the first a body is round; above the second, upright.
ROUND_BODY, UPRIGHT_BODY = 0.9, 1.1
# Thickness over length. A round fish is slender, and two thin fish in a stack show a ledge.
MAX_STOUTNESS, MAX_ROUND_STOUTNESS, MAX_LEDGED_STOUTNESS = 0.3, 0.19, 0.2
# A ledge is a hollow this deep and above this height, as shares of the thickness.
LEDGE_DEPTH, LEDGE_HEIGHT = 0.015, 0.12
# In lengths of the fish. The fins and holes of real fish make up to 0.4.
MAX_LEDGE = 0.45

# A scan that shows enough. Otherwise the fish is `unsure`.

# Of the head's side as a whole, and of its worst narrow band.
MAX_MISSING_SHARE, MAX_MISSING_BAND = 0.2, 0.5
# The share of the belt ahead of a blunt snout that may be unseen.
MAX_UNSEEN_AHEAD = 0.6
# Even a round snout is only half as wide at its tip as a little way back.
BLUNT_SNOUT = 0.68
# A cloud with a smaller fish may be in another unit.
SMALL_FISH_MM = 100.0
# The head network's chance that the scan is squeezed or drawn out along the belt.
MAX_STRETCH_CHANCE = 0.45
# The points' spacing, as a share of the head: a groove can fall between points further apart.
# The second is for the spacing times the edge's uncertainty factor.
MAX_SPACING, MAX_BLURRED_SPACING = 0.04, 0.05

# A fish that moved evenly under the laser. Otherwise it is `unsure`.

# A profile counts if it crosses this share of the body's width.
MIN_PROFILE_WIDTH = 0.12
# A seam is a step of this share of the thickness, and this many times the usual one. It crosses
# this share of its profile.
SEAM_STEP, SEAM_OVER_USUAL, SEAM_SHARE = 0.011, 3.0, 0.5
# Pace is the body's mean slope along the belt, over these shares of the length.
HEAD_PACE_SPAN, BODY_PACE_SPAN = 0.01, 0.04
# A head's pace never dips below this share of what it reaches both ahead and behind.
MIN_HEAD_PACE = 0.33
# The same for the slope between the span's two ends, which is near 0 where the belt turned back.
# A shaking belt lowers it too, so this limit is lower.
MIN_NET_HEAD_PACE = 0.25
# In mm for each mm. Even at its fullest, a body changes more than this.
MIN_BODY_PACE = 0.012
# The cosine of the head's angle to the belt. Across the belt, a fin's edge would pass for a seam,
# so only the body above this share of its thickness counts.
MIN_ALONG_BELT, SEAM_LEVEL_ACROSS = 0.6, 0.6

# The default method's edge.

# The share of an arc that shows as groove. Plain skin reaches about 0.3 by chance.
FAINT_EDGE, CLEAR_EDGE, FULL_EDGE = 0.33, 0.4, 0.7
# Three clarities with the log-odds that each gives an arc, and their weight beside the network's.
CLARITY_LOG_ODDS, CLARITY_WEIGHT = ((0.25, 0.45, 0.9), (-3.2, 0.9, 3.3)), 0.5
# The chance that the edge is the gill cover's.
SURE_EDGE = 0.88
# Ice and drops bend more sharply than skin: this is a curvature, per column of the flank. With
# such relief between these multiples of its position, an edge must be full and this sure.
SHARP_RELIEF, RELIEF_ZONE, SURE_FOULED_EDGE = 0.25, (0.7, 1.1), 0.96
# An edge is credited with the chances between these multiples of its own position.
EDGE_REACH = (0.88, 1.1)
# An edge may be the preopercle if the first zone is smoother than the second, and the eye lies
# further back than this. All are multiples of the edge's position. An eye is at about a third.
ZONES_BEHIND, LATEST_EYE = ((1.1, 1.3), (1.34, 1.75)), 0.38
# The standard deviation of a clear edge, as a share of the head, where no model has measured it.
USUAL_EDGE_SPREAD = 0.025
# Half the 95% interval, as a share of the head.
MAX_HALF_WIDTH = 0.11
# The odds that a body of a familiar shape belongs to another species, with another head.
OTHER_SPECIES_ODDS = 0.1
# A model doubts a body that it would know at half the thickness, or with another step_mm.
# The corrected body's leverage is within this many times the limit, and this many times lower.
NEARLY_FAMILIAR, MORE_FAMILIAR = 3.0, 4.0
# The factors by which step_mm may be out.
STEP_ERRORS = tuple(2 ** (sign * sixths / 6) for sign in (-1, 1) for sixths in range(3, 13))

# The paper's methods: how far outside the training range, in its own widths, a component may lie.

MAX_COMPONENT_EXCESS = 0.5

# The tail's root.

# It is sought between these shares of the trunk, where the body is below these shares of its
# greatest width and thickness.
TAIL_ROOT_SEARCH = (0.7, 1.06)
MAX_TAIL_ROOT_WIDTH, MAX_TAIL_ROOT_THICKNESS = 0.72, 0.7
# The width is smoothed over this share of the length to each side.
TAIL_SMOOTHING = 0.025
# The tail fin has begun where the width has grown by this share. A width that falls by less than
# this many mm for each mm has levelled off.
TAIL_FLARE, LEVEL_TAPER = 0.1, 0.05

# Splitting a stream into fish.

# Something is on the belt where this width of a profile stands this far off it.
OBJECT_WIDTH_MM, OBJECT_HEIGHT_MM = 4.0, 3.0
# Shorter things are drops and scales.
OBJECT_LENGTH_MM = 15.0
# The belt kept at each end, which holds a thin tail fin, and the least gap between two fish: this
# share of the length, within these bounds.
GAP_SHARE, MIN_GAP_MM, MAX_GAP_MM = 0.17, 45.0, 200.0
# A stopping belt may roll back this far.
MAX_BACKLASH_MM = 500.0

# Training.

MIN_FISH = 3
# No fish's head is a smaller or larger share of its length.
PLAUSIBLE_HEAD = (0.06, 0.5)
# A label is a slip if it misses the scan by this many robust deviations and this share of a head.
SLIP_DEVIATIONS, SLIP_SHARE = 5.0, 0.05
# With fewer fish than this, no label can be told from the rest.
MIN_FISH_FOR_SLIPS = 5
# A weight over its scanned volume. One side seen with no belt shows only part of the volume.
PLAUSIBLE_G_PER_ML = (0.3, 8.0)
# The weight's error (5%) over how far its power may stray from 1 (0.1), squared.
WEIGHT_POWER_RIDGE = 0.25
