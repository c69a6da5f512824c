// A form for a method's options, built from their JSON schema.

import { fill, h } from "./dom.js";
import { isChinese, t } from "./language.js";
import { button, field, select } from "./widgets.js";

/** Returns the `element`, and `changes()`, which gives the options that differ from `values`. */
export function optionsForm(station, root, values) {
  /** Follows references, and takes null out of a choice of types. */
  function resolve({ $ref, anyOf, ...schema }) {
    if ($ref)
      return { ...resolve(root.$defs[$ref.split("/").at(-1)]), description: undefined, ...schema };
    if (!anyOf) return schema;
    return {
      ...resolve(anyOf[0]),
      ...schema,
      isOptional: anyOf.some(({ type }) => type === "null"),
    };
  }

  const help = (name, { description }) => station.adviceFor(name) ?? (!isChinese() && description);

  /** Each kind of control gives its `element`, and `read()` for its value. */
  function control(name, unresolved, value) {
    const schema = resolve(unresolved);
    const keyed = (made) => {
      made.element.dataset.key = name;
      return made;
    };
    if (schema.type === "object") return keyed(group(name, schema, value));
    const isList =
      schema.type === "array" && schema.items && resolve(schema.items).type === "object";
    if (isList) return keyed(list(name, schema, value ?? []));
    const { element, read } = keyed(input(name, schema, value));
    return { element: field(station.titleWithUnit(name), element, help(name, schema)), read };
  }

  function input(name, schema, value) {
    const required = !schema.isOptional;
    const answers = schema.type === "boolean" ? [true, false] : schema.enum;
    if (answers) {
      const all = required ? answers : [null, ...answers];
      const element = select(
        all.map((answer, index) => [index, station.value(name, answer)]),
        all.indexOf(value),
      );
      return { element, read: () => all[element.value] };
    }
    if (schema.type === "string") {
      const element = h("input", { value, required, maxlength: 100 });
      return { element, read: () => element.value.trim() || null };
    }
    if (schema.type === "array" || Array.isArray(value)) {
      const element = h("input", { value: value && [value].flat().join(", ") });
      const items = () =>
        element.value
          .split(/[\s,，]+/)
          .filter(Boolean)
          .map((item) => (isNaN(item) ? item : +item));
      return { element, read: () => (items().length || required ? items() : null) };
    }
    const bounds = {
      min: schema.minimum ?? schema.exclusiveMinimum,
      max: schema.maximum ?? schema.exclusiveMaximum,
    };
    const step = schema.type === "integer" ? 1 : "any";
    const element = h("input", {
      type: "number",
      value,
      required,
      step,
      placeholder: "–",
      ...bounds,
    });
    return { element, read: () => (element.value === "" ? null : +element.value) };
  }

  function fields({ properties }, value) {
    const controls = Object.entries(properties).map(([name, part]) => [
      name,
      control(name, part, value?.[name] ?? part.default),
    ]);
    return {
      element: h(
        ".fields",
        controls.map(([, { element }]) => element),
      ),
      read: () => Object.fromEntries(controls.map(([name, { read }]) => [name, read()])),
    };
  }

  function group(name, schema, value) {
    const { element, read } = fields(schema, value);
    const onchange = () => (set.disabled = !toggle.checked);
    const toggle =
      schema.isOptional && h("input", { type: "checkbox", checked: value != null, onchange });
    const legend = h(
      "legend",
      toggle ? h("label.check", toggle, h("span", station.title(name))) : station.title(name),
    );
    const set = h(
      "fieldset.group",
      { disabled: toggle && value == null },
      legend,
      h("small", station.adviceFor(name)),
      element,
    );
    return { element: set, read: () => (set.disabled ? null : read()) };
  }

  function list(name, schema, given) {
    const items = given.map((value) => fields(resolve(schema.items), value));
    const element = h(".stack.group");
    const edit = (text, change, disabled) => {
      const onclick = () => {
        change();
        draw();
      };
      return button(text, onclick, "plain", { disabled });
    };
    const row = (item, index) =>
      h(
        ".item",
        item.element,
        h(
          ".actions",
          edit(
            t("move_up"),
            () => items.splice(index - 1, 0, ...items.splice(index, 1)),
            index === 0,
          ),
          edit(t("remove"), () => items.splice(index, 1), items.length <= (schema.minItems ?? 0)),
        ),
      );
    const add = () => items.push(fields(resolve(schema.items), {}));
    const draw = () =>
      fill(element, items.map(row), h("div", edit(t("add"), add, items.length >= schema.maxItems)));
    draw();
    return { element, read: () => items.map((item) => item.read()) };
  }

  const { element, read } = fields(root, values);
  const untouched = read();
  const isChanged = ([name, value]) => JSON.stringify(value) !== JSON.stringify(untouched[name]);
  element.classList.add("options");
  return { element, changes: () => Object.fromEntries(Object.entries(read()).filter(isChanged)) };
}

/** What differs between two sets of options, one line for each value. */
export function differences(station, before, after, path = []) {
  const isNested = (value) => value && typeof value === "object";
  if (!isNested(before) && !isNested(after)) {
    const shown = (value) => station.value(path.at(-1).key, value);
    return (before ?? null) === (after ?? null)
      ? []
      : [`${path.map(({ title }) => title).join(" › ")}: ${shown(before)} → ${shown(after)}`];
  }
  const keys = new Set(
    [before, after].flatMap((value) => (isNested(value) ? Object.keys(value) : [])),
  );
  const title = (key) =>
    isNaN(key) ? station.title(key) : (after?.[key]?.name ?? before?.[key]?.name ?? +key + 1);
  return [...keys].flatMap((key) =>
    differences(station, before?.[key], after?.[key], [...path, { key, title: title(key) }]),
  );
}
