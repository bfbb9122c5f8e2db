// SPDX-License-Identifier: GPL-2.0
/* Protection domains, and the memory regions that kernel clients register in them. */
#include "ibsim.h"

/* The low byte of a key is the client's to choose. */
#define KEY_SHIFT	8

struct ib_dmah;

struct ibsim_pd {
	struct ib_pd ibpd;
	struct list_head mrs;
};

struct ibsim_mr {
	struct ib_mr ibmr;
	struct list_head on_pd;
	u32 key;
	int access;
	bool valid;
	u32 max_pages, nr_pages;
	u64 pages[];
};

#define to_ibsim_pd(p)	container_of(p, struct ibsim_pd, ibpd)
#define to_ibsim_mr(m)	container_of(m, struct ibsim_mr, ibmr)

static int alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	INIT_LIST_HEAD(&to_ibsim_pd(pd)->mrs);
	return 0;
}

static int dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static struct ib_mr *alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages)
{
	static atomic_t created;
	struct ibsim_mr *mr;

	if (type != IB_MR_TYPE_MEM_REG || max_pages > IBSIM_MAX_MR_PAGES)
		return ERR_PTR(-EINVAL);
	mr = kzalloc(struct_size(mr, pages, max_pages), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->max_pages = max_pages;
	mr->key = (u32)atomic_inc_return(&created) << KEY_SHIFT;
	mr->ibmr.lkey = mr->key;
	mr->ibmr.rkey = mr->key;
	spin_lock_irq(&ibsim_lock);
	list_add(&mr->on_pd, &to_ibsim_pd(pd)->mrs);
	spin_unlock_irq(&ibsim_lock);
	return &mr->ibmr;
}

static int dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct ibsim_mr *mr = to_ibsim_mr(ibmr);

	spin_lock_irq(&ibsim_lock);
	list_del(&mr->on_pd);
	spin_unlock_irq(&ibsim_lock);
	kfree(mr);
	return 0;
}

static int add_page(struct ib_mr *ibmr, u64 addr)
{
	struct ibsim_mr *mr = to_ibsim_mr(ibmr);

	if (mr->nr_pages == mr->max_pages)
		return -ENOMEM;
	mr->pages[mr->nr_pages++] = addr;
	return 0;
}

static int map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset)
{
	unsigned long flags;
	int ret;

	spin_lock_irqsave(&ibsim_lock, flags);
	to_ibsim_mr(ibmr)->nr_pages = 0;
	ret = ib_sg_to_pages(ibmr, sg, nents, offset, add_page);
	spin_unlock_irqrestore(&ibsim_lock, flags);
	return ret;
}

static struct ibsim_mr *find_mr(struct ib_pd *pd, u32 key)
{
	struct ibsim_mr *mr;

	lockdep_assert_held(&ibsim_lock);
	list_for_each_entry(mr, &to_ibsim_pd(pd)->mrs, on_pd)
		if (mr->key >> KEY_SHIFT == key >> KEY_SHIFT)
			return mr;
	return NULL;
}

/* Carries out IB_WR_REG_MR or IB_WR_LOCAL_INV; false if @pd has no such region. */
bool ibsim_mr_update(struct ib_pd *pd, const struct ibsim_wqe *wqe)
{
	struct ibsim_mr *mr = find_mr(pd, wqe->key);

	if (!mr)
		return false;
	mr->valid = wqe->opcode == IB_WR_REG_MR;
	mr->key = wqe->key;
	mr->access = wqe->access;
	return true;
}

static void copy_pages(struct ibsim_mr *mr, u64 offset, void *data, u32 len, bool write)
{
	const u32 page_size = mr->ibmr.page_size;

	while (len) {
		u32 skip = offset & (page_size - 1), n = min(len, page_size - skip);
		void *page = (void *)(uintptr_t)mr->pages[offset >> ilog2(page_size)];

		if (write)
			memcpy(page + skip, data, n);
		else
			memcpy(data, page + skip, n);
		offset += n;
		data += n;
		len -= n;
	}
}

/* Carries out an RDMA read or write on a region of @pd; false if that forbids it. */
bool ibsim_mr_copy(struct ib_pd *pd, const struct ibsim_wqe *wqe)
{
	struct ibsim_mr *mr = find_mr(pd, wqe->key);
	u64 offset;

	if (!mr || !mr->valid || mr->key != wqe->key || !(mr->access & wqe->access))
		return false;
	offset = wqe->remote_addr - mr->ibmr.iova;
	if (offset > mr->ibmr.length || wqe->len > mr->ibmr.length - offset)
		return false;
	offset += mr->ibmr.iova & (mr->ibmr.page_size - 1);
	for (int i = 0; i < wqe->num_sge; offset += wqe->sge[i++].length)
		copy_pages(mr, offset, ibsim_sge_data(&wqe->sge[i]), wqe->sge[i].length,
			   wqe->opcode == IB_WR_RDMA_WRITE);
	return true;
}

/* ib_core hides a device from kernel clients unless it has these verbs too. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 len, u64 iova, int access,
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr_dmah(struct ib_pd *pd, u64 start, u64 len, u64 iova, int access,
				      struct ib_dmah *dmah, struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

const struct ib_device_ops ibsim_mr_ops = {
	.alloc_pd = alloc_pd,
	.dealloc_pd = dealloc_pd,
	.alloc_mr = alloc_mr,
	.map_mr_sg = map_mr_sg,
	.dereg_mr = dereg_mr,
	.get_dma_mr = get_dma_mr,
	/* The prototype depends on the kernel. */
	.reg_user_mr = __builtin_choose_expr(__same_type(*ibsim_mr_ops.reg_user_mr, reg_user_mr),
					     reg_user_mr, reg_user_mr_dmah),

	INIT_RDMA_OBJ_SIZE(ib_pd, ibsim_pd, ibpd),
};
