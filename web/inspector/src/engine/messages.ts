// What passes between the page and the worker.
import type {Progress, Studies} from './studies';

export type Method = keyof Studies;
export type ArgumentsOf<M extends Method> = Parameters<Studies[M]> extends [Progress, ...infer Rest] ? Rest : never;
export type ResultOf<M extends Method> = Awaited<ReturnType<Studies[M]>>;

/** The first message is the compiled module, and these follow. */
export type Request = {id: number; method: Method; arguments: unknown[]} | {abort: number};

export type Reply = {id: number} & ({progress: number} | {result: unknown} | {failure: string; status: number | null});
