// The dialog that pages, sorts and filters a whole table. The server does the work.

import { closingOf, openDialog } from "./dialogs.js";
import { attempt, byId, element } from "./dom.js";
import { post } from "./server.js";
import { DataTable } from "./vendor/datatables.js";

const ROWS_OF_A_PAGE = 100;
const PAUSE_IN_TYPING = 300;
const HINTS = {
  number: ">5 or 5..10",
  "whole number": ">5 or 5..10",
  date: "2024-03 or >2024",
  "yes or no": "True or False",
};

/** `path` is the table's route. */
export async function openTable(path) {
  const dialog = openDialog("table");
  const holder = element(
    "div",
    {},
    element("p", { className: "activity" }, "Fetching all its rows"),
  );
  dialog.querySelector(".transcript").replaceChildren(holder);
  dialog.dataset.path = path;
  const fetchPage = async (query) => (await post(path, query)).json();
  const { columns, total } = await fetchPage({ length: 0 }).finally(() => holder.replaceChildren());
  if (!dialog.open || !holder.isConnected) return;

  const filters = columns.map(filterFor);
  const titles = element("tr", {}, ...columns.map(titleOf));
  const boxes = element("tr", {}, ...filters.map((box) => element("td", {}, box)));
  boxes.dataset.dtOrder = "disable";
  const grid = new DataTable(
    holder.appendChild(element("table", {}, element("thead", {}, titles, boxes))),
    {
      serverSide: true,
      async ajax({ draw, start, length, order: [order] }, show) {
        const sorting = order ? { sort: order.column, descending: order.dir === "desc" } : {};
        const query = {
          start,
          length,
          filters: { ...filters.map((box) => box.value) },
          ...sorting,
        };
        let page = { rows: [], matching: 0 };
        await attempt(async () => (page = await fetchPage(query)));
        if (!holder.isConnected) return;
        show({ draw, data: page.rows, recordsTotal: total, recordsFiltered: page.matching });
        scroller.scrollTop = 0;
      },
      columns: columns.map(({ type }) => ({
        render: DataTable.render.text(),
        className: type.endsWith("number") ? "number" : "",
        type: "string",
      })),
      order: [],
      orderMulti: false,
      titleRow: 0,
      autoWidth: false,
      pageLength: ROWS_OF_A_PAGE,
      layout: {
        topStart: null,
        topEnd: null,
        bottomStart: "info",
        bottomEnd: { paging: { buttons: 5 } },
      },
      language: {
        info: "Rows _START_ to _END_ of _TOTAL_",
        infoFiltered: "that match, among _MAX_",
        infoEmpty: "No rows",
        zeroRecords: "No row matches.",
        emptyTable: "No row matches.",
      },
    },
  );
  const scroller = Object.assign(grid.table().node().parentElement, { tabIndex: 0 });
  let typing;
  boxes.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => grid.draw(), PAUSE_IN_TYPING);
  });
  closingOf(byId("table")).then(() => {
    clearTimeout(typing);
    holder.remove();
    grid.destroy(true);
  });
}

function titleOf({ name, type }) {
  return element(
    "th",
    { scope: "col" },
    element("bdi", {}, name || "Row"),
    element("small", {}, type),
  );
}

function filterFor({ name, type }) {
  const placeholder = HINTS[type] ?? "Contains";
  return element("input", { placeholder, ariaLabel: `Filter ${name || "Row"}`, size: 1 });
}
