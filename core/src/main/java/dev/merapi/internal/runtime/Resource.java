package dev.merapi.internal.runtime;

/** Something of one context that queued work may use. It is made inside the gate, and is released once. */
abstract class Resource {
    final RuntimeContext context;
    final Lifetime lifetime;

    Resource(RuntimeContext context, String noun, Lifetime.Release release) {
        this.context = context;
        this.lifetime = new Lifetime(this, context, noun, release);
        context.lifetimes.add(lifetime);
    }

    /** Refuses an access. It runs after the use is recorded, so whoever takes a right away then waits for that use. */
    void check(Use use) {}

    /** Called before a command that uses this resource joins the queue, with no lock held. */
    void prepareFor(Sequencer queue) {}

    public void close() {
        lifetime.close();
    }
}
