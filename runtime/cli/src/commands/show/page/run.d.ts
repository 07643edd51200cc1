// The JSON that the page is given: that of `show --json`, with large requests left in their chunks.

interface Run {
  run: string;
  program: string;
  status: string;
  reason?: string;
  dir?: string;
  started: string;
  inputs: Record<string, unknown>;
  traits: Record<string, unknown>;
  flags: Record<string, unknown>;
  usage: Usage;
  seconds: number;
  first_task?: { task: string; seconds: number };
  longest_gap?: { seconds: number; after: string; before: string };
  critical_path: { seconds: number; tasks: string[] };
  graph_diff?: {
    tasks_only_in_flow: string[];
    tasks_only_in_queue: string[];
    edges_only_in_flow: Edge[];
    edges_only_in_queue: Edge[];
  };
  exclusions_differ?: { left_out_by_planner: string[]; left_out_by_flow: string[] };
  sittings: Sitting[];
  tasks: Task[];
  forgotten: Task[];
  chunks: string[];
  /** By the name of a row, the positions of its tasks in `tasks` followed by `forgotten`. */
  crowds: Record<string, number[]>;
}

interface Usage {
  input_tokens: number;
  output_tokens: number;
  cost?: number;
}

interface Edge {
  task: string;
  after: string;
}

interface Sitting {
  started: string;
  at: number;
  status?: string;
  reason?: string;
  yes: boolean;
  overrides: string[];
  forgot: string[];
}

interface Task {
  task: string;
  id?: string;
  program?: string;
  call?: { program: string; seconds: number; usage?: Usage };
  state: string;
  attempts: number;
  reason?: string;
  summary?: string;
  waiting?: { text?: string; questions?: string[]; question?: string; reads?: Record<string, unknown>; faults?: string[] };
  seconds: number;
  usage?: Usage;
  key?: string;
  value?: unknown;
  handoff?: string;
  history: Step[];
  /** Only on a row that the page makes, which stands for all of these. */
  members?: Task[];
  /** The page adds these: the call that it is in, the tasks of a call, and the row that it shares. */
  caller?: Task;
  inside?: Task[];
  crowd?: string;
}

type Step = { time: string; at: number } & (
  | Attempt
  | Called
  | { step: "asked"; questions: string[] }
  | { step: "answered"; answer: string }
  | { step: "asked_approval"; text: string }
  | { step: "approved"; by_yes: boolean }
  | { step: "rejected" }
  | { step: "asked_reply"; file: string }
  | { step: "asked_value"; question: string }
  | { step: "answered_value"; value: unknown }
  | { step: "forgotten"; by_call?: boolean }
);

interface Attempt {
  step: "attempt";
  attempt: number;
  state: string;
  reason?: string;
  tainted?: "task" | "files";
  seconds: number;
  usage?: Usage;
  request?: Texts | { parts: [first: number, count: number, times: number][] };
  tool_calls?: { name: string; arguments: unknown; result: string; failed?: boolean; seconds: number }[];
  replies?: { text: string; faults?: string[] }[];
}

interface Called {
  step: "called";
  program: string;
  arguments: Record<string, unknown>;
  large_arguments?: string[];
  traits: Record<string, unknown>;
}

interface Texts {
  contract: string;
  brief: string;
}

interface JSON {
  rawJSON?(text: string): unknown;
}
