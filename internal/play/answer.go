package play

import (
	"github.com/shakedown/shakedown/contract"
)

// Answer returns what the outcome of the scenario shows of its configuration.
func (o *Outcome) Answer(s contract.Scenario) Answer {
	return Answer{Config: s.Config, Refused: o.Refusal != ""}
}
