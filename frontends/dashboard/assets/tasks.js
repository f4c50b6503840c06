// The state of each item that a worker has claimed.

import { call, itemsOf } from "./api.js";
import { h } from "./dom.js";
import { choice, form } from "./form.js";
import { moment } from "./format.js";
import { panel } from "./panel.js";
import { agentName, badge, empty, excerpt, pager, row, rows } from "./parts.js";
import { itemLink, route } from "./route.js";

const taskRow = ({ id, state, agent, attempts, lease_ends }, item) =>
  row(
    id,
    itemLink(id),
    route().item === id,
    h("span.meta", {}, badge(state), agentName(agent), h("span.gap"), `attempt ${attempts}`),
    h("span.text.clamp", {}, item.gone ? "Not a readable item" : excerpt(item)),
    lease_ends && h("span.meta", {}, `Lease ends ${moment(lease_ends)}`),
  );

export function tasksPanel() {
  const pages = pager("tasks");
  const filter = form(choice("State", "state", ["open", "claimed", "done"]));
  const list = panel({
    title: "Tasks",
    uses: ["state", "tasks"],
    tools: filter.element,
    async load({ bank, state, tasks: cursor }) {
      const page = await call("tasks", { bank, state, cursor, limit: 25 });
      return {
        ...page,
        items: await itemsOf(
          bank,
          page.tasks.map(({ id }) => id),
        ),
      };
    },
    draw: ({ tasks, items, cursor }, { state }) => [
      tasks.length
        ? rows(tasks.map((task, place) => taskRow(task, items[place])))
        : empty(state ? `No task is ${state}.` : "An item appears here once a worker claims it."),
      pages(cursor),
    ],
  });
  return {
    element: list.element,
    update(reasons) {
      filter.update();
      return list.update(reasons);
    },
  };
}
