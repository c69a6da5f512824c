// The picture under review, with its line to drag and its zoom.

import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { picture, zoomed } from "../plot.js";
import { button } from "../widgets.js";

/** Without what the model found: only a recording's own curves remain. */
const unmarked = (panel) => ({
  ...panel,
  marks: panel.marks.filter(({ kind }) => kind === "curve" && !panel.image),
});

export class ReviewStage {
  element = h(".stack");
  // The zoom carries over to the next piece, whose line will lie near this one's.
  isZoomed = false;
  zoomCentre = 0;

  constructor(station) {
    this.station = station;
  }

  /** Call once `element` is in the page, since the picture takes its width. */
  show(panels, form, isBlind) {
    const stage = h(".stage");
    fill(this.element, stage);
    const size = {
      width: stage.clientWidth,
      height: Math.min(Math.max(innerHeight - 310, 170), 420),
    };
    const dragPanel = panels.find(({ name }) => name === form.dragged?.drag_panel);
    const chosen = dragPanel ? [dragPanel] : panels;
    const shown = isBlind ? chosen.map(unmarked) : [...chosen];
    if (dragPanel && this.isZoomed) {
      this.zoomCentre = form.labels[form.dragged.name] ?? this.zoomCentre;
      shown[0] = zoomed(shown[0], this.zoomCentre, size.width / size.height);
    }
    const { element, plots } = picture(shown, this.station, size);
    fill(stage, panels.length ? element : h("p.empty", t("piece.no_raw")));
    this.zoomButton = null;
    if (!dragPanel) return;
    form.attach(plots[0], shown[0].box);
    const toggleZoom = () => {
      this.isZoomed = !this.isZoomed;
      this.show(panels, form, isBlind);
    };
    this.zoomButton = button([t("review.zoom"), h("kbd", "Z")], toggleZoom, "plain", {
      "aria-pressed": this.isZoomed,
    });
    this.element.append(h(".title", h("p.muted", t("review.drag")), this.zoomButton));
  }
}
