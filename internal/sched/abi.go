package sched

// This file is compiled twice: here, and as part of the edited runtime. So the two
// agree on every type, and it may import nothing.

// A Place is a line of source. One with no Line stands for code that is not the target's.
type Place struct {
	File string
	Line int
}

// A Strategy decides where goroutines pause.
type Strategy uint8

const (
	// Listed pauses where the schedule says, and nowhere else.
	Listed Strategy = iota
	// Sites picks a few lines, and pauses most who come there.
	Sites
	// POS is partial order sampling: each operation gets a random priority, which
	// is drawn again when another goroutine touches the same object.
	POS
	// PCT gives each goroutine a priority for life, and now and then demotes one.
	PCT
)

// A Schedule is an order of goroutines. Left alone, each runs until it blocks, and
// those that are ready take turns. A paused one waits until all the others have blocked.
type Schedule struct {
	// Seed feeds the Strategy, select, map order, ties between timers and math/rand.
	Seed     uint64
	Strategy Strategy
	Pauses   []Pause
}

// A Pause stops the goroutine that makes the given visit to a line. Only the last
// element of File counts, and only visits at which there was a choice.
type Pause struct {
	Place
	Visit int
	// Sleep says that it also waits for the next timer to fire.
	Sleep bool
}

// An Actor says which goroutine did something.
type Actor struct {
	// Number counts the goroutines of a run in the order of their birth.
	Number int
	Name   string
	Born   Place
}

// An Act is what an [Event] tells.
type Act uint8

// The acts of a goroutine around a pause.
const (
	Does Act = iota
	Stops
	Sleeps
	Resumes
	Blocks
)

// An Event is one line of the story of a pause.
type Event struct {
	Actor
	Place
	Act Act
	Op  Op
	At  int64
}

// A Goroutine is a member of a run, as it stands.
type Goroutine struct {
	Actor
	// ID is its number in a dump of stacks.
	ID uint64
	// Place and Op say where it last blocked or paused.
	Place
	Op Op
	// Since and Mark are the clock and the driver's mark when it blocked.
	Since, Mark int64
	// Timed says that it is blocked with a timer to wake it.
	Blocked, Timed, Driver bool
	// Outside says that it waits for the world outside the run.
	Outside bool
	// Holders has those who hold the lock that it waits for.
	Holders []Holder
}

// A Holder has a lock. Took is known only in a traced run.
type Holder struct {
	ID   uint64
	Took Place
}

// A Process is a program that some goroutines of a run make up. What they start belongs to it too.
type Process struct {
	// Host stands in for its operating system. The edited packages os, os/signal and
	// net/http each say what they ask of it.
	Host any
	// Ended says that it is gone. A goroutine that is left of it, and panics or spins, just ends.
	// Maimed says that one has, so that others may wait for it for good.
	Ended, Maimed bool
	// closed holds the package-level channels that it has closed.
	closed []uintptr
}

// An End is how a run ended.
type End uint8

const (
	// Returned means that the driver did.
	Returned End = iota
	// Blocked means that the driver is, with nothing left to wake it.
	Blocked
	// Ticking means that the driver is blocked, and timers go on firing to no avail.
	Ticking
	// Spun means that the limit of steps without rest was reached.
	Spun
	// Panicked and Fatal mean what would have ended the process.
	Panicked
	// Fatal is for misuse of a map or a lock.
	Fatal
	// Tainted means that a goroutine needs a lock which an earlier run left held.
	Tainted
	// Abandoned means that it was given up from outside.
	Abandoned
)

// A Wake is why the driver's wait ended.
type Wake uint8

const (
	// Settled means that the time has come, and every other goroutine is blocked.
	Settled Wake = iota
	// Early means that they are blocked, and the driver should look at the work done.
	Early
	// Busy means that some have not come to rest for a long time.
	Busy
)

// Epoch is the virtual clock at the start of every run: midnight UTC on 1 January 2000.
const Epoch = 946684800e9

// shared is all that the runtime and this package know of each other. Only the
// goroutine that holds the baton touches it, or the caller of run between runs.
type shared struct {
	// quiet holds the prefixes of the functions in which nothing is paused.
	quiet []string
	trace bool
	// maxDelay, if positive, lets a goroutine sleep through a timer so far away.
	maxDelay int64
	// restless counts the steps since the last sign of progress, up to spinSteps.
	restless, spinSteps int64
	mark                int64
	interrupt           bool

	now             *int64
	steps, switches int64
	members, jammed int
	// pauses holds those made so far, unless there were too many.
	pauses   []Pause
	overflow bool
	events   []Event
	// culprit is the goroutine that ended the run, and value what it panicked with.
	culprit uint64
	value   any
	// left holds the members that outlived the run.
	left []Goroutine

	run       func(Schedule, func()) End
	restart   func(Schedule)
	alone     func() bool
	wait      func(until int64) Wake
	name      func(string)
	list      func() []Goroutine
	pulse     func() (beats int64, idle bool)
	abandon   func()
	lingering func() int
	enter     func(*Process) *Process
	process   func() *Process
	mapLoops  func() (begun, resumed uint32)
}
