import { UNKNOWN_MACHINE, type Machine } from '../../shared/machine';
import type { Child, LaunchChild } from '../child';
import type { WriteReply, WriteRequest } from '../store/protocol';
import type { SamplerOutput, SamplerRequest } from './protocol';

export type SharedRequest = { sampler: SamplerRequest } | { writer: WriteRequest };
/** A null from the writer says that its thread has ended. */
export type SharedReply = { sampler: SamplerOutput } | { writer: WriteReply | null };

type Events<Reply> = Parameters<LaunchChild<never, Reply>>[0];

/**
 * The sampler starts programs, and each closes its copy of the writer's file while the sampler
 * waits. On a local disk that is instant, but on a network mount it waits for the server.
 */
export function mayHostWriter(machine: Machine): boolean {
  return process.platform === 'linux' && machine !== UNKNOWN_MACHINE && machine.mounts.length === 0;
}

/**
 * One process for the sampler and, on a thread of its own, the history's writer. Either starts it,
 * and if it ends, both are told, and start again as they would from processes of their own.
 */
export class SharedProcess {
  private child: Child<SharedRequest> | undefined;
  private sampler: Events<SamplerOutput> | undefined;
  private writer: Events<WriteReply> | undefined;

  constructor(private readonly launch: LaunchChild<SharedRequest, SharedReply>) {}

  readonly launchSampler: LaunchChild<SamplerRequest, SamplerOutput> = (events) => {
    const child = this.start();
    this.sampler = events;
    return { send: (sampler) => child.send({ sampler }), kill: () => this.kill(child) };
  };

  readonly launchWriter: LaunchChild<WriteRequest, WriteReply> = (events) => {
    const child = this.start();
    this.writer = events;
    return {
      send: (writer) => child.send({ writer }),
      // A thread cannot be killed by itself, so it goes when the sampler does.
      kill: () => void (this.sampler || this.kill(child)),
    };
  };

  private start(): Child<SharedRequest> {
    if (this.child) return this.child;
    const child = this.launch({
      onMessage: (reply) => child === this.child && this.hear(reply),
      onExit: () => this.forget(child),
    });
    return (this.child = child);
  }

  private hear(reply: SharedReply): void {
    if ('sampler' in reply) this.sampler?.onMessage(reply.sampler);
    else if (reply.writer) this.writer?.onMessage(reply.writer);
    else this.forgetWriter();
  }

  /** Does not wait for the exit, which a thread that is stuck on a dead disk can hold up for ever. */
  private kill(child: Child<SharedRequest>): void {
    child.kill();
    this.forget(child);
  }

  private forget(child: Child<SharedRequest>): void {
    if (child !== this.child) return;
    const { sampler } = this;
    this.child = this.sampler = undefined;
    sampler?.onExit();
    this.forgetWriter();
  }

  private forgetWriter(): void {
    const { writer } = this;
    this.writer = undefined;
    writer?.onExit();
  }
}
