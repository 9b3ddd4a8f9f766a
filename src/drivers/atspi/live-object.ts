/** One of an application's objects, asked directly and never from memory. */
import type { Rectangle } from '../../protocol/geometry.ts';
import { MAX_ANCESTORS, MAX_WALKED_CHILDREN } from '../../protocol/limits.ts';
import type { Toolkit } from './application.ts';
import type { Address, Method } from './bus.ts';
import { controlMethods } from './control-methods.ts';
import type { AtspiElements } from './elements.ts';
import { methods, ROOT_PATH } from './methods.ts';
import { keyOf, type Node } from './nodes.ts';

const NULL_PATH = '/org/a11y/atspi/null';
/** GTK 3 puts what is out of view at the lowest 32-bit number. */
const NOWHERE = -(2 ** 30);

/** For the states in the first word that a look does not use. */
export function hasState([word = 0]: number[], bit: number): boolean {
  return ((word >>> bit) & 1) === 1;
}

export class LiveObject {
  readonly key: string;
  readonly #elements: AtspiElements;
  readonly #address: Address;

  /** An element's id begins with its address. */
  constructor(elements: AtspiElements, id: string) {
    const [name = '', path = ''] = id.split(' ');
    this.#elements = elements;
    this.#address = [name, path];
    this.key = keyOf(this.#address);
  }

  get application(): LiveObject {
    return this.at([this.#address[0], ROOT_PATH]);
  }

  async toolkit(): Promise<Toolkit> {
    return (await this.#elements.applicationNamed(this.#address[0]))?.toolkit ?? 'other';
  }

  async inTurnForHitTests<Result>(series: () => Promise<Result>): Promise<Result> {
    const application = await this.#elements.applicationNamed(this.#address[0]);
    return application ? application.hitTests.run(series) : series();
  }

  at(address: Address): LiveObject {
    return new LiveObject(this.#elements, keyOf(address));
  }

  ask<Reply>(method: Method<Reply>): Promise<Reply | undefined> {
    return this.#elements.ask({ id: this.key }, method);
  }

  /** The object that a method answers with, if any. */
  async follow(method: Method<Address>): Promise<LiveObject | undefined> {
    const address = await this.ask(method);
    return address && address[1] !== NULL_PATH && address[1] !== ROOT_PATH ? this.at(address) : undefined;
  }

  /** Undefined if it has gone. Its children are not counted. */
  async node(): Promise<Node | undefined> {
    const [role, name = '', states, interfaces = []] = await Promise.all([
      this.ask(methods.role),
      this.ask(methods.name),
      this.ask(methods.states),
      this.ask(methods.interfaces),
    ]);
    return role === undefined || !states
      ? undefined
      : { address: this.#address, role, name, description: undefined, states, interfaces, childCount: -1 };
  }

  /** Toolkits log a warning when they are asked through an interface that the object lacks. */
  async offers(name: string): Promise<boolean> {
    return (await this.ask(methods.interfaces))?.includes(`org.a11y.atspi.${name}`) ?? false;
  }

  async children(): Promise<LiveObject[]> {
    const count = (await this.ask(methods.childCount)) ?? 0;
    const addresses = count > 0 && count <= MAX_WALKED_CHILDREN ? await this.ask(methods.children) : [];
    return (addresses ?? []).map((address) => this.at(address));
  }

  /** Itself, then each ancestor up to its window. */
  async lineage(): Promise<LiveObject[]> {
    const line: LiveObject[] = [];
    let next: LiveObject | undefined = this;
    while (next && line.length < MAX_ANCESTORS) {
      line.push(next);
      next = await next.follow(controlMethods.parent);
    }
    return line;
  }

  async extents(space: number): Promise<Rectangle | undefined> {
    const [x = 0, y = 0, width = 0, height = 0] = (await this.ask(methods.extents(space))) ?? [];
    return width > 0 && height > 0 && x > NOWHERE && y > NOWHERE ? { x, y, width, height } : undefined;
  }
}
