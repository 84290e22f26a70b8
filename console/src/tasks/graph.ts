// A task graph, laid out from left to right.
import type { Shown } from "../client/catalog";
import { shownName } from "../sql/quote";
import { h, svg } from "../ui/dom";

export type Task = Shown<"id" | "state" | "schedule" | "condition" | "definition" | "task_relations">;

interface Relations {
  Predecessors: string[];
  FinalizedRootTask?: string;
}

const node = { width: 190, height: 58 };
const step = { x: 246, y: 78 };

const relationsOf = (task: Task) => JSON.parse(task.task_relations) as Relations;

export class Graphs {
  private readonly byName: Map<string, Task>;
  private readonly children = new Map<Task, Task[]>();

  constructor(private readonly tasks: Task[]) {
    this.byName = new Map(tasks.map((task) => [shownName(task), task]));
    for (const task of tasks) {
      for (const parent of this.parentsOf(task))
        this.children.set(parent, [...(this.children.get(parent) ?? []), task]);
    }
  }

  /** A task whose parents the role cannot see counts as one. */
  get roots(): Task[] {
    return this.tasks.filter((task) => this.parentsOf(task).length === 0);
  }

  membersOf(root: Task): Task[] {
    const members = new Set([root]);
    for (const member of members) for (const child of this.children.get(member) ?? []) members.add(child);
    return [...members];
  }

  draw(root: Task, drawNode: (task: Task) => HTMLElement): HTMLElement {
    const members = this.membersOf(root);
    const layers = this.layersOf(members);
    const rows = Math.max(...layers.map((layer) => layer.length));
    const places = new Map<Task, { x: number; y: number }>();
    layers.forEach((layer, column) => {
      layer.forEach((task, row) =>
        places.set(task, { x: column * step.x, y: (row + (rows - layer.length) / 2) * step.y }),
      );
    });
    const edges = [...places].flatMap(([task, to]) =>
      this.drawnParentsOf(task, members).flatMap((parent) => {
        const from = places.get(parent);
        if (!from) return [];
        const [x1, y1, x2, y2] = [from.x + node.width, from.y + node.height / 2, to.x, to.y + node.height / 2];
        const bend = x2 - (step.x - node.width) / 2;
        const d = `M${x1} ${y1}H${x2 - step.x + node.width}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}`;
        return svg("path", { d, class: relationsOf(task).FinalizedRootTask ? "edge final" : "edge" });
      }),
    );
    const nodes = [...places].map(([task, { x, y }]) => {
      const element = drawNode(task);
      Object.assign(element.style, {
        left: `${x}px`,
        top: `${y}px`,
        width: `${node.width}px`,
        height: `${node.height}px`,
      });
      return element;
    });
    const size = { width: (layers.length - 1) * step.x + node.width, height: (rows - 1) * step.y + node.height };
    return h("div", "card graph", h("div", {}, svg("svg", size, ...edges), ...nodes));
  }

  private parentsOf(task: Task): Task[] {
    const { Predecessors, FinalizedRootTask } = relationsOf(task);
    return (FinalizedRootTask ? [FinalizedRootTask] : Predecessors).flatMap((name) => this.byName.get(name) ?? []);
  }

  /** A finalizer is drawn after the graph's last tasks. */
  private drawnParentsOf(task: Task, members: Task[]): Task[] {
    if (!relationsOf(task).FinalizedRootTask) return this.parentsOf(task).filter((parent) => members.includes(parent));
    return members.filter(
      (member) => member !== task && (this.children.get(member) ?? []).every((child) => child === task),
    );
  }

  private layersOf(members: Task[]): Task[][] {
    const depths = new Map<Task, number>();
    const depthOf = (task: Task): number => {
      const depth = depths.get(task) ?? Math.max(-1, ...this.drawnParentsOf(task, members).map(depthOf)) + 1;
      depths.set(task, depth);
      return depth;
    };
    const layers: Task[][] = [];
    for (const task of members) (layers[depthOf(task)] ??= []).push(task);
    return layers;
  }
}
