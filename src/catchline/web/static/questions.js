// What the server may ask before it makes a change. Each gives a dialog's title and content, and
// its answers: a button's text with what to add to the request. The last is the main one.

import { h } from "./dom.js";
import { number, stationOf, t } from "./language.js";
import { notice } from "./widgets.js";

const QUESTIONS = {
  labelled_meanwhile: ({ lane, who, labels }) => ({
    content: notice(
      "unsure",
      t("question.labelled_meanwhile.by", { who, labels: stationOf(lane).values(labels) }),
    ),
  }),
  undo_of_others: ({ names }) => ({
    content: h("p", t("question.undo_of_others.by", { who: names.join(t("comma")) })),
  }),
  unlikely: ({ lane, values }) => ({
    content: values.map(({ name, value, range }) => {
      const station = stationOf(lane);
      const [low, high] = range.map((end) => station.value(name, end));
      const headline = `${station.title(name)}: ${station.value(name, value)}`;
      return notice("unsure", headline, t("question.unlikely.range", { low, high }));
    }),
  }),
  relabel: ({ count, unlabelled_count }) => ({
    content: notice("unsure", t("question.relabel.count", { count: number(count, 0) })),
    answers: [
      unlabelled_count > 0 && [
        t("question.relabel.keep", { count: number(unlabelled_count, 0) }),
        { replace: false },
      ],
      [t("question.relabel.yes"), { replace: true }],
    ].filter(Boolean),
  }),
};

export function wordQuestion({ question, ...details }, confirmed = []) {
  return {
    title: t(`question.${question}`),
    answers: [[t(`question.${question}.yes`), { confirmed: [...confirmed, question] }]],
    ...QUESTIONS[question](details),
  };
}
