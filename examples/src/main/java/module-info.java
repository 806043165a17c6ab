/** Programs that use Lockstep from outside. As a module of their own, they see only what it exports. */
module dev.lockstep.examples {
    requires dev.lockstep;
    requires static org.jspecify;
}
