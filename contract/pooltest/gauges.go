package pooltest

// The gauges have the bound that pool.within-size holds the pool to, and are taken
// before it is checked, so that a report draws the value that broke it.

func (w *world) measureResources(key string) {
	if w.run.Tracing() {
		w.measure("resources", key, w.existing(key))
	}
}

// measureLeases is for a semaphore, whose size bounds the weight that is out.
func (w *world) measureLeases(key string) {
	if w.run.Tracing() && !w.sharing() {
		w.measure("capacity in use", key, w.weightOut(key))
	}
}

func (w *world) measure(name, key string, n int) {
	if w.Keyed {
		name += " for key " + key
	}
	w.run.Measure(name, float64(n), float64(w.limit))
}
