package workertest

import "github.com/shakedown/shakedown/contract"

// Random steps reach every bound of a pool of this size.
const smallPool = 8

func submits(n int) contract.Step { return contract.Repeat(int64(n), opSubmit.With()) }

// tour returns the steps that take a large pool to its bounds, or nil if this scenario
// is to be a random one. Filling a large pool costs so much that a search may have time for
// only a few scenarios, so its first scenarios are tours, as are a few later ones.
func (g *generator) tour() []contract.Step {
	tours := []func() []contract.Step{g.overflow, g.reuse, g.resizing}
	if i := int(g.Index % 64); g.size > smallPool && i < len(tours) {
		return tours[i]()
	}
	return nil
}

// overflow submits one task too many, makes room, and stops the pool when it is full again.
func (g *generator) overflow() []contract.Step {
	steps := []contract.Step{submits(g.size + 1), opSleep.With(), opFinish.With(), opSubmit.With()}
	for _, stop := range []*contract.Op{opClose, opCancel} {
		if g.Offers(stop) {
			return append(steps, stop.With(), opSubmit.With())
		}
	}
	return steps
}

// reuse has a task end in each way that this scenario allows, before the pool is filled.
func (g *generator) reuse() (steps []contract.Step) {
	for _, end := range g.ends {
		steps = append(steps, opSubmit.With(pace.Is(quick), ending.Is(end)))
	}
	return steps
}

// resizing has a task wait at a lower size, and then gives it room.
func (g *generator) resizing() []contract.Step {
	if !g.Offers(opResize) {
		return nil
	}
	return []contract.Step{opResize.With(size.Is(1)), submits(2), opResize.With(size.Is(2))}
}
