"""Every tuned limit of the touch station: of the stream, of the checks and of the classifier.

They were chosen while looking at simulated strokes and at the real sets in docs/results/shrimp.md.
A power is a multiple of the noise floor's, unless it says otherwise.
"""

# The recording.
MIN_SAMPLES = 50
MAX_CLIPPED_SHARE = 0.05
# A jump is a glitch if it is this many times as abrupt as anything else in its channel.
GLITCH_RATIO = 2.5
# Where this share of training strokes has such a jump, it is what the sensor feels.
USUAL_GLITCH_SHARE = 0.04

# The contact in a stroke.
CONTACT_EDGE_POWER = 7.0
CLEAR_CONTACT_POWER = 14.0
# A knock rings on below the power that marks a contact, so no fewer samples than this are kept.
MIN_SEGMENT_SAMPLES = 256

# How far a stroke may depart from those in training.
# A contact may be this many times longer than the longest, or shorter than the shortest.
LENGTH_MARGIN = 1.2
# Likewise for each channel's level, and for the belt's speed.
LEVEL_MARGIN = 2.0
SPEED_MARGIN = 1.5
# A spectrum may lie this many times as far from training as this share of held-out strokes did.
FAMILIAR_MARGIN, FAMILIAR_SHARE = 1.4, 0.98
# The same margin holds for the balance of the finest bands, with this share. Changes of their log
# spreads below this size count for little, however steady they were in training.
BALANCE_SHARE, BALANCE_TOLERANCE = 0.95, 0.03
# A channel is wired in reverse if it has this share of its usual skew, with the other sign. It is
# checked only where at most this share of the training strokes are like that.
REVERSED_SKEW, REVERSED_SHARE = 0.25, 0.005
# A sign of damage that this share of the peeled training strokes shows is normal for the rig.
USUAL_SIGN_SHARE = 0.15

# Two shrimp in one contact.
MIN_BODY_MM = 50
GAP_MM = 3
# Between two bodies, vibration or load falls to these shares of its level on either side.
GAP_VIBRATION_SHARE, GAP_LOAD_SHARE = 0.08, 0.6
# Where a second body lies over the first, the load rises within the contact: by this factor at
# least, and by this margin more than in this share of the peeled training strokes.
OVERLAP_LOAD_RISE, OVERLAP_MARGIN, OVERLAP_SHARE = 1.1, 1.05, 0.95
# The factor for a model that did not learn one.
UNTRAINED_LOAD_RISE = 1.2

# Detail. Resampling cannot restore what a slower ADC or a faster belt never recorded, and a stroke
# without it feels peeled. So a model has a classifier for each of these shares of its detail.
DETAIL_SCALES = (1.0, 0.4, 0.2)
MIN_SCALED_SAMPLES = 20
# The share of a classifier's detail that a stroke must have.
ENOUGH_DETAIL = 0.85

# The classifier.
LINEAR_PENALTY, KERNEL_PENALTY = 0.3, 0.01
# A feature's weight in the kernel is 1 / (its noise + this)^2, with noise in standard deviations.
NOISE_OFFSET = 0.3
# The kernel is exp(-this x the mean squared difference of the weighted z-scores).
KERNEL_SHARPNESS = 1.0
# The shares of the quantile, linear and kernel models in the average, before held-out strokes move
# them. The kernel is best on kinds that training has met, and only whole groups tell of others.
SHARES_BY_GROUP, SHARES_BY_STROKE = (0.65, 0.25, 0.1), (0.04, 0.06, 0.9)
# With few shell-on strokes, this share of models must keep the catch share, and not just the mean.
CATCH_CONFIDENCE = 0.8

# The stream.
STREAM_BEGINS_POWER, STREAM_CONTINUES_POWER = 12.0, 6.0
# In frames of 20 ms: the quiet that ends a contact, and the shortest contact.
QUIET_FRAMES = SHORTEST_FRAMES = 4
# A rustle is shorter than any shrimp, and has under this share of the usual peak power.
RUSTLE_MM, RUSTLE_POWER_SHARE = 40, 0.02
# How long a trigger waits for its contact.
TRIGGER_WAIT_S = 0.4
# Trigger edges closer than this are one beam flickering on legs and feelers.
TRIGGER_FLICKER_MM = 30
# A pair is this many times as long as the longer recent contacts: in a graded lot, and in any lot.
PAIR_LENGTH_RATIOS = (1.25, 1.5)
