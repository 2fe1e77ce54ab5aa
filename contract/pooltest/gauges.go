package pooltest

// The gauges have the bound that pool.within-size holds the pool to, and are taken
// before it is checked, so that a report draws the value that broke it.

func (d *driver) measureResources(key string) {
	if d.run.Tracing() {
		d.measure("resources", key, d.existing(key))
	}
}

// measureLeases is for a semaphore, whose size bounds the weight that is out.
func (d *driver) measureLeases(key string) {
	if d.run.Tracing() && !d.sharing() {
		d.measure("capacity in use", key, d.weightOut(key))
	}
}

func (d *driver) measure(name, key string, n int) {
	if d.Keyed {
		name += " for key " + key
	}
	d.run.Measure(name, float64(n), float64(d.limit))
}
