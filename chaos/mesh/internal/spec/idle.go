package spec

import (
	"strconv"
	"time"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
)

// refuseIdle reports a fault that Chaos Mesh would mark as injected, although it does nothing.
func refuseIdle(body value, obj chaosObject) {
	need := func(acts bool, what string) {
		if !acts {
			body.fail("this fault would do nothing; give %s", what)
		}
	}
	switch obj := obj.(type) {
	case *v1alpha1.NetworkChaos:
		switch action := string(obj.Spec.Action); obj.Spec.Action {
		case v1alpha1.PartitionAction:
		case v1alpha1.BandwidthAction:
			need(obj.Spec.Bandwidth != nil, action)
		case v1alpha1.NetemAction:
			need(shapes(obj.Spec.TcParameter), "delay, loss, duplicate, corrupt or rate, above 0")
		default:
			need(body.find(action).set() && shapes(obj.Spec.TcParameter), action+", above 0")
		}
	case *v1alpha1.HTTPChaos:
		s := obj.Spec
		need(s.Abort != nil && *s.Abort || s.Delay != nil && lasts(*s.Delay) || rewrites(s.PodHttpChaosActions),
			"abort: true, a delay above 0, or something to replace or patch")
	case *v1alpha1.StressChaos:
		if obj.Spec.StressngStressors != "" {
			body.find("stressngStressors").fail("Chaos Mesh never passes this on, and then ignores stressors too, so the fault would do nothing; give only stressors")
			return
		}
		cpu, memory := obj.Spec.Stressors.CPUStressor, obj.Spec.Stressors.MemoryStressor
		need(cpu != nil && cpu.Workers > 0 && (cpu.Load == nil || *cpu.Load > 0 || len(cpu.Options) > 0) || memory != nil && memory.Workers > 0,
			"a stressor with workers, and a load above 0")
	case *v1alpha1.TimeChaos:
		need(lasts(obj.Spec.TimeOffset), "a timeOffset other than 0")
	case *v1alpha1.BlockChaos:
		need(lasts(obj.Spec.Delay.Latency) || lasts(obj.Spec.Delay.Jitter), "a latency above 0")
	case *v1alpha1.IOChaos:
		switch s := obj.Spec; s.Action {
		case v1alpha1.IoLatency:
			need(lasts(s.Delay), "a delay above 0")
		case v1alpha1.IoAttrOverride:
			need(s.Attr != nil && *s.Attr != v1alpha1.AttrOverrideSpec{}, "attr, with what to override")
		case v1alpha1.IoMistake:
			need(s.Mistake != nil && s.Mistake.MaxOccurrences > 0 && s.Mistake.MaxLength > 0, "mistake, with maxOccurrences and maxLength")
		}
	}
}

func shapes(tc v1alpha1.TcParameter) bool {
	return tc.Delay != nil && (lasts(tc.Delay.Latency) || lasts(tc.Delay.Jitter)) ||
		tc.Loss != nil && positive(tc.Loss.Loss) ||
		tc.Duplicate != nil && positive(tc.Duplicate.Duplicate) ||
		tc.Corrupt != nil && positive(tc.Corrupt.Corrupt) ||
		tc.Rate != nil
}

func rewrites(a v1alpha1.PodHttpChaosActions) bool {
	r, p := a.Replace, a.Patch
	return r != nil && (r.Path != nil || r.Method != nil || r.Code != nil || len(r.Body)+len(r.Queries)+len(r.Headers) > 0) ||
		p != nil && (p.Body != nil || len(p.Queries)+len(p.Headers) > 0)
}

func lasts(duration string) bool {
	d, err := time.ParseDuration(duration)
	return err == nil && d != 0
}

func positive(number string) bool {
	x, err := strconv.ParseFloat(number, 64)
	return err == nil && x > 0
}
