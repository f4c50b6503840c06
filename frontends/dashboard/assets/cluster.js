// The Cluster view: the nodes that share the store, and which of them owns each bank.

import { call } from "./api.js";
import { h } from "./dom.js";
import { moment, number } from "./format.js";
import { panel } from "./panel.js";
import { badge, pager, table } from "./parts.js";
import { link } from "./route.js";

const nodeCells = (node) => [
  h("code", {}, node.id),
  node.address,
  badge(!node.alive ? "down" : node.draining ? "draining" : "alive"),
  node.alive ? `${Math.floor(node.lease_seconds_left)} s` : "lapsed",
  number(node.banks),
  moment(node.started_at),
];

const bankCells = ({ name, node, epoch }) => [
  h("a", { href: link({ view: "overview", bank: name }) }, name),
  h("code", {}, node),
  number(epoch),
];

export function clusterView() {
  const pages = pager();
  return panel({
    title: "Cluster",
    uses: ["cursor"],
    on: "tick",
    load: ({ cursor }) => call("cluster", { cursor }),
    draw: ({ nodes, banks, cursor }) => [
      table(["Node", "Address", "State", "Lease left", "Banks", "Started"], nodes.map(nodeCells)),
      h("h3", {}, "Placement"),
      table(["Bank", "Node", "Epoch"], banks.map(bankCells)),
      pages(cursor),
    ],
  });
}
