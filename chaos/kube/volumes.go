package kube

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

const (
	// claimProtection holds a deleted claim while a pod uses it.
	claimProtection = "kubernetes.io/pvc-protection"
	provisionedBy   = "pv.kubernetes.io/provisioned-by"
)

func (c *Cluster) syncClaim(e *entry) {
	claim := e.object.(*corev1.PersistentVolumeClaim)
	if claim.DeletionTimestamp != nil {
		if !c.inUse(claim) {
			c.dropFinalizer(e, claimProtection)
		}
		return
	}
	v := c.volumeFor(claim)
	if v == nil {
		return
	}
	volume := v.object.(*corev1.PersistentVolume)
	capacity := volume.Spec.Capacity
	if volume.Annotations[provisionedBy] != "" && claim.Spec.Resources.Requests.Storage().Cmp(*capacity.Storage()) > 0 {
		capacity = claim.Spec.Resources.Requests // It grows at once.
	}
	if claim.Status.Phase == corev1.ClaimBound && claim.Status.Capacity.Storage().Equal(*capacity.Storage()) {
		return
	}
	edit(c, v, func(o *corev1.PersistentVolume) {
		o.Spec.ClaimRef, o.Spec.Capacity, o.Status.Phase = referenceTo(claim), capacity, corev1.VolumeBound
	})
	edit(c, e, func(o *corev1.PersistentVolumeClaim) {
		o.Spec.VolumeName = v.name
		o.Status = corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound, AccessModes: volume.Spec.AccessModes, Capacity: capacity}
	})
}

func referenceTo(claim *corev1.PersistentVolumeClaim) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: "v1", Kind: claims.Kind, Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
}

func (c *Cluster) inUse(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(c.all(pods, claim.Namespace), func(e *entry) bool {
		pod := e.object.(*corev1.Pod)
		return pod.Spec.NodeName != "" && slices.ContainsFunc(volumeNeeds(&pod.Spec), func(n need) bool { return n.res == claims && n.name == claim.Name })
	})
}

// volumeFor finds a claim's volume, or else makes one if the claim allows that.
func (c *Cluster) volumeFor(claim *corev1.PersistentVolumeClaim) *entry {
	for _, e := range c.all(volumes, "") {
		if suits(e.object.(*corev1.PersistentVolume), claim) {
			return e
		}
	}
	s := claim.Spec.DeepCopy()
	if s.VolumeName != "" || s.Selector != nil || s.StorageClassName != nil && *s.StorageClassName == "" {
		return nil
	}
	// A real name has the claim's UID, which would depend on all that came before.
	prefix := fmt.Sprintf("pvc-%08x-", crc32.ChecksumIEEE([]byte(claim.Namespace+"/"+claim.Name)))
	return c.tryCreate(volumes, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{GenerateName: prefix, Annotations: map[string]string{provisionedBy: "simulated"}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: s.Resources.Requests, AccessModes: s.AccessModes, VolumeMode: s.VolumeMode, ClaimRef: referenceTo(claim),
			StorageClassName: ptr.Deref(s.StorageClassName, ""), PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
		},
	})
}

func suits(v *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	s := &claim.Spec
	if s.VolumeName != "" && s.VolumeName != v.Name {
		return false
	}
	if ref := v.Spec.ClaimRef; ref != nil {
		return ref.Namespace == claim.Namespace && ref.Name == claim.Name && (ref.UID == "" || ref.UID == claim.UID)
	}
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(s.Selector, &metav1.LabelSelector{}))
	lacks := func(mode corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(v.Spec.AccessModes, mode) }
	return err == nil && selector.Matches(labels.Set(v.Labels)) && !slices.ContainsFunc(s.AccessModes, lacks) &&
		v.Spec.StorageClassName == ptr.Deref(s.StorageClassName, "") && v.Spec.Capacity.Storage().Cmp(*s.Resources.Requests.Storage()) >= 0
}

// syncVolume reclaims a volume whose claim has gone.
func (c *Cluster) syncVolume(e *entry) {
	v := e.object.(*corev1.PersistentVolume)
	switch ref := v.Spec.ClaimRef; {
	case ref == nil || ref.UID == "":
		editStatus(c, e, func(o *corev1.PersistentVolume) { o.Status.Phase = corev1.VolumeAvailable })
	case c.byUID[ref.UID] != nil:
	case v.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		c.delete(e, metav1.DeleteOptions{})
	default:
		editStatus(c, e, func(o *corev1.PersistentVolume) { o.Status.Phase = corev1.VolumeReleased })
	}
}
