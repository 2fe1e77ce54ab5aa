package intervaltest

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const (
	forever = time.Duration(math.MaxInt64)
	// maxAttempt is past 1,024, where doubling overflows a float64 too.
	maxAttempt = 2000
)

var (
	duration = contract.Duration("duration", time.Second, -forever, forever)
	rate     = contract.Rate("rate", 1, math.Inf(-1), math.Inf(1))
	tokens   = contract.Float("tokens", 1, math.Inf(-1), math.Inf(1))
	factor   = contract.Float("factor", 2, math.Inf(-1), math.Inf(1))
	fraction = contract.Float("fraction", 0.5, math.Inf(-1), math.Inf(1))
	random   = contract.Float("random", 0, 0, math.Nextafter(1, 0))
	base     = contract.Duration("base", time.Second, 1, forever)
	limit    = contract.Duration("limit", time.Minute, 1, forever)
	attempt  = contract.Int("attempt", 1, 0, maxAttempt)
)

// Each of these calls one function, at its arguments and at their neighbours.
var (
	opToInterval = &contract.Op{Name: "to-interval", Fields: []*contract.Field{rate.Field}}
	opToRate     = &contract.Op{Name: "to-rate", Fields: []*contract.Field{duration.Field}}
	opToDuration = &contract.Op{Name: "to-duration", Fields: []*contract.Field{tokens.Field, rate.Field}}
	opToTokens   = &contract.Op{Name: "to-tokens", Fields: []*contract.Field{duration.Field, rate.Field}}
	opScale      = &contract.Op{Name: "scale", Fields: []*contract.Field{duration.Field, factor.Field}}
	opBackoff    = &contract.Op{Name: "backoff", Fields: []*contract.Field{attempt.Field, base.Field, limit.Field}}
	opJitter     = &contract.Op{Name: "jitter", Fields: []*contract.Field{duration.Field, fraction.Field, random.Field}}
)

// These convert a duration there and back, many times over.
var (
	opRateTrips  = &contract.Op{Name: "rate-round-trips", Fields: []*contract.Field{duration.Field}}
	opTokenTrips = &contract.Op{Name: "token-round-trips", Fields: []*contract.Field{duration.Field, rate.Field}}
)

// ops leaves out what the target lacks, so that none of a fuzzer's bytes go on it.
func (t *Target) ops() []*contract.Op {
	var ops []*contract.Op
	offer := func(op *contract.Op, offered bool) {
		if offered {
			ops = append(ops, op)
		}
	}
	offer(opToInterval, t.ToInterval != nil)
	offer(opToRate, t.ToRate != nil)
	offer(opToDuration, t.ToDuration != nil)
	offer(opToTokens, t.ToTokens != nil)
	offer(opScale, t.Scale != nil)
	offer(opBackoff, t.Backoff != nil)
	offer(opJitter, t.Jitter != nil)
	offer(opRateTrips, t.ToInterval != nil && t.ToRate != nil)
	offer(opTokenTrips, t.ToDuration != nil && t.ToTokens != nil)
	return ops
}
