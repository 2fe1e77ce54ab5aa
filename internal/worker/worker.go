// Package worker plays scenarios for a search, and survives their crashes.
//
// A [Process] is the same test as the search's, built with the scheduler and run up to the
// same [Call]. There it answers requests in [Serve], and it is started anew when it dies.
// A [Local] plays in the process that it is in.
package worker

import (
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/play/cause"
)

// A Worker is a [Process] or a [Local].
type Worker interface {
	Do(Request) Response
	// Stop ends the process, if there is one. The next request starts another.
	Stop()
}

// MaxAllowance keeps one scenario from taking the whole of a search.
const MaxAllowance = time.Second

// A Strategy calls try with scenario number d.From, then the next and so on,
// until it returns false. Each must depend on nothing but d and its number.
// An error says that one could not be drawn.
type Strategy func(p *play.Plan, d Draw, try func(contract.Scenario) bool) error

// A Draw says where in a search to draw scenarios.
type Draw struct {
	Seed, From int64
	play.Traits
}

// A Request asks for one given scenario to be played, or else for a batch.
type Request struct {
	// Lines are declarations to add to the target first.
	Lines    play.Lines
	Options  play.Options
	Scenario *corpus.Scenario
	Retries  Retries
	Batch    Batch
}

// A Batch is a stretch of the search. It ends at the first scenario that needs
// looking into, when its Work is done, or after a tenth of a second.
type Batch struct {
	Draw
	Work time.Duration
	// Known holds what need not be looked into again, by invariant.
	Known map[string]cause.Known
}

// A Response answers a [Request].
type Response struct {
	// Tally sums up the batch or the retries, and Next numbers the one after them.
	Tally play.Tally
	Next  int64
	// Outcome is that of the last retry, or of the batch's last scenario if that needs
	// looking into. It is not in Tally.
	Outcome *play.Outcome
	// CPU is what a batch has really used.
	CPU time.Duration
	// Replace says that the process should be replaced.
	Replace bool
	Error   string
}
