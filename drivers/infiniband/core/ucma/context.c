// SPDX-License-Identifier: GPL-2.0-only
/*
 * Contexts and their handles. A handle works only while its context is visible: that
 * is set last, and whoever clears it is the one to destroy the context.
 */
#include "ucma.h"

/*
 * The last slot of the first node is never handed out. That keeps the node, which a
 * program with one id at a time would else have allocated and freed for each.
 */
#define UCMA_PINNED_HANDLE	XA_CHUNK_MASK

static DEFINE_XARRAY_ALLOC(ucma_handles);

static struct kmem_cache *ucma_context_cache;

/* The file of a context that is not in one yet. */
static struct ucma_file ucma_no_file = { .lock = __SPIN_LOCK_UNLOCKED(ucma_no_file.lock) };

static void ucma_context_close(struct work_struct *work);

/* An invisible context with a handle and no id; NULL without memory. */
struct ucma_context *ucma_context_alloc(bool for_request)
{
	struct ucma_context *ctx;

	if (for_request)
		ctx = ucma_alloc_in_handler(ucma_context_cache, GFP_KERNEL | __GFP_NOWARN);
	else
		ctx = kmem_cache_zalloc(ucma_context_cache, CMA_GFP_USER);
	if (!ctx)
		return NULL;
	mutex_init(&ctx->lock);
	refcount_set(&ctx->refs, 1);
	INIT_LIST_HEAD(&ctx->file_node);
	INIT_LIST_HEAD(&ctx->events);
	INIT_LIST_HEAD(&ctx->groups);
	INIT_WORK(&ctx->close, ucma_context_close);
	ctx->file = &ucma_no_file;
	if (!xa_alloc(&ucma_handles, &ctx->handle, ctx, xa_limit_32b, GFP_KERNEL))
		return ctx;
	kmem_cache_free(ucma_context_cache, ctx);
	return NULL;
}

static void ucma_context_free_rcu(struct rcu_head *rcu)
{
	kmem_cache_free(ucma_context_cache, container_of(rcu, struct ucma_context, rcu));
}

static void ucma_context_put(struct ucma_context *ctx)
{
	if (refcount_dec_and_test(&ctx->refs))
		call_rcu(&ctx->rcu, ucma_context_free_rcu);
}

static void ucma_context_release(struct ucma_context *ctx)
{
	mutex_unlock(&ctx->lock);
	ucma_context_put(ctx);
}

void ucma_context_publish(struct ucma_context *ctx)
{
	lockdep_assert_held(&ctx->file->lock);

	list_add_tail(&ctx->file_node, &ctx->file->contexts);
	/* Pairs with ucma_context_check(). */
	smp_store_release(&ctx->visible, true);
}

static int ucma_context_check(struct ucma_context *ctx, struct ucma_file *file)
{
	/* Pairs with ucma_context_publish(). */
	if (!smp_load_acquire(&ctx->visible))
		return -ENOENT;
	return READ_ONCE(ctx->file) == file ? 0 : -EINVAL;
}

/* Locks a held context for a command from @file. A failure also drops the reference. */
static int ucma_context_claim(struct ucma_context *ctx, struct ucma_file *file)
{
	/* Checked first so that strangers never wait for the lock. */
	int err = ucma_context_check(ctx, file);

	if (!err) {
		mutex_lock(&ctx->lock);
		err = ucma_context_check(ctx, file);
		if (!err)
			return 0;
		mutex_unlock(&ctx->lock);
	}
	ucma_context_put(ctx);
	return err;
}

/* The same, for a command that needs the id. Its events wait for ucma_context_unlock(). */
int ucma_context_enter(struct ucma_context *ctx, struct ucma_file *file)
{
	int err = ucma_context_claim(ctx, file);

	if (err)
		return err;
	if (READ_ONCE(ctx->removed)) {
		ucma_context_release(ctx);
		return -ENXIO;
	}
	rdma_lock_handler(ctx->cm_id);
	return 0;
}

static struct ucma_context *ucma_context_find(u32 handle)
{
	struct ucma_context *ctx;

	rcu_read_lock();
	ctx = xa_load(&ucma_handles, handle);
	if (ctx && !refcount_inc_not_zero(&ctx->refs))
		ctx = NULL;
	rcu_read_unlock();
	return ctx;
}

struct ucma_context *ucma_context_lock(struct ucma_file *file, u32 handle)
{
	struct ucma_context *ctx = ucma_context_find(handle);
	int err = ctx ? ucma_context_enter(ctx, file) : -ENOENT;

	return err ? ERR_PTR(err) : ctx;
}

void ucma_context_unlock(struct ucma_context *ctx)
{
	cma_user_end(ctx->cm_id);
	ucma_context_release(ctx);
}

/* Has a listener queue its next held request. Drops a reference. */
void ucma_context_made_room(struct ucma_context *ctx)
{
	mutex_lock(&ctx->lock);
	if (ctx->cm_id) {
		rdma_lock_handler(ctx->cm_id);
		cma_user_made_room(ctx->cm_id);
		cma_user_end(ctx->cm_id);
	}
	ucma_context_release(ctx);
}

static bool ucma_file_was_refused(struct ucma_context *ctx)
{
	struct ucma_file *file;
	bool refused;

	/* An unfetched request can migrate with its listener, and its old file be freed. */
	rcu_read_lock();
	file = READ_ONCE(ctx->file);
	refused = READ_ONCE(file->refused);
	rcu_read_unlock();
	return refused;
}

/* Under the lock, so that whoever comes second waits until no handler can run. */
static void ucma_context_drop_id(struct ucma_context *ctx)
{
	mutex_lock(&ctx->lock);
	if (ctx->cm_id) {
		if (ucma_file_was_refused(ctx))
			cma_user_excuse(ctx->cm_id, RDMA_CM_R_CREDENTIALS_CHANGED, -EACCES);
		rdma_destroy_id(ctx->cm_id);
		ctx->cm_id = NULL;
	}
	mutex_unlock(&ctx->lock);
}

/* Undoes ucma_context_alloc(). Takes no mutex, so a handler may call it. */
void ucma_context_free(struct ucma_context *ctx)
{
	xa_erase(&ucma_handles, ctx->handle);
	ucma_context_put(ctx);
}

/* For a context that no command can reach any more. Returns its count of fetched events. */
u32 ucma_context_destroy(struct ucma_context *ctx)
{
	u32 reported;

	WRITE_ONCE(ctx->visible, false);
	ucma_context_drop_id(ctx);
	ucma_events_discard(ctx, NULL);
	ucma_groups_free(ctx);
	reported = ctx->reported;
	ucma_context_free(ctx);
	return reported;
}

/*
 * A removed device must not wait for user space, so its ids go at once; their handles
 * stay until DESTROY_ID.
 */
static void ucma_context_close(struct work_struct *work)
{
	struct ucma_context *ctx = container_of(work, struct ucma_context, close);

	ucma_context_drop_id(ctx);
	ucma_context_put(ctx);
}

/* At most once for a context. */
void ucma_context_close_later(struct ucma_context *ctx)
{
	WRITE_ONCE(ctx->removed, true);
	refcount_inc(&ctx->refs);
	queue_work(ucma_wq, &ctx->close);
}

static int ucma_qp_type(const struct rdma_ucm_create_id *cmd)
{
	if (cmd->ps == RDMA_PS_IB)
		return cmd->qp_type;
	if (cmd->ps == RDMA_PS_UDP || cmd->ps == RDMA_PS_IPOIB)
		return IB_QPT_UD;
	/* Old libraries leave the type 0, so anything but UC means RC. */
	if (cmd->ps == RDMA_PS_TCP)
		return cmd->qp_type == IB_QPT_UC ? IB_QPT_UC : IB_QPT_RC;
	return -EINVAL;
}

int ucma_create_id(struct ucma_call *call)
{
	const struct rdma_ucm_create_id *cmd = &call->in.create_id;
	int err, qp_type = ucma_qp_type(cmd);
	struct ucma_file *file = call->file;
	struct ucma_context *ctx;
	struct rdma_cm_id *cm_id;

	if (qp_type < 0)
		return qp_type;
	ctx = ucma_context_alloc(false);
	if (!ctx)
		return cma_user_explain(NULL, RDMA_CM_R_NO_MEMORY, -ENOMEM, 0);

	cm_id = rdma_create_user_id(ucma_event_handler, ctx, cmd->ps, qp_type);
	err = PTR_ERR_OR_ZERO(cm_id);
	if (!err) {
		ctx->cm_id = cm_id;
		ctx->uid = cmd->uid;
		cma_user_adopt(cm_id, &ctx->counts);
		err = ucma_reply_number(cmd->response, ctx->handle);
	}
	if (err) {
		ucma_context_destroy(ctx);
		return err;
	}

	spin_lock(&file->lock);
	WRITE_ONCE(ctx->file, file);
	ucma_context_publish(ctx);
	spin_unlock(&file->lock);
	return 0;
}

int ucma_destroy_id(struct ucma_call *call)
{
	const struct rdma_ucm_destroy_id *cmd = &call->in.destroy_id;
	struct ucma_context *ctx = ucma_context_find(cmd->id);
	int err = ctx ? ucma_context_claim(ctx, call->file) : -ENOENT;

	if (err)
		return err;
	WRITE_ONCE(ctx->visible, false);
	ucma_context_release(ctx);
	return ucma_reply_number(cmd->response, ucma_context_destroy(ctx));
}

/* Returns the count of events fetched so far, which the library waits to see acknowledged. */
static u32 ucma_context_move(struct ucma_context *ctx, struct ucma_file *to)
{
	struct ucma_file *from = ctx->file;
	u32 reported;

	if (from == to)
		return READ_ONCE(ctx->reported);

	spin_lock(from < to ? &from->lock : &to->lock);
	spin_lock_nested(from < to ? &to->lock : &from->lock, SINGLE_DEPTH_NESTING);
	list_move_tail(&ctx->file_node, &to->contexts);
	ucma_events_move(ctx, to);
	reported = ctx->reported;
	spin_unlock(&from->lock);
	spin_unlock(&to->lock);
	return reported;
}

/* Written to the new file; the command names the old one. */
int ucma_migrate_id(struct ucma_call *call)
{
	const struct rdma_ucm_migrate_id *cmd = &call->in.migrate_id;
	struct ucma_context *ctx = ERR_PTR(-EINVAL);
	struct file *old = fget(cmd->fd);
	u32 reported = 0;

	if (!old)
		return -ENOENT;
	if (old->f_op == &ucma_fops)
		ctx = ucma_context_lock(old->private_data, cmd->id);
	if (!IS_ERR(ctx)) {
		reported = ucma_context_move(ctx, call->file);
		ucma_context_unlock(ctx);
	}
	fput(old);
	return IS_ERR(ctx) ? PTR_ERR(ctx) : ucma_reply_number(cmd->response, reported);
}

int __init ucma_context_init(void)
{
	ucma_context_cache = KMEM_CACHE(ucma_context, 0);
	if (!ucma_context_cache)
		return -ENOMEM;
	return xa_reserve(&ucma_handles, UCMA_PINNED_HANDLE, GFP_KERNEL);
}

void ucma_context_exit(void)
{
	xa_destroy(&ucma_handles);
	rcu_barrier();
	kmem_cache_destroy(ucma_context_cache);
}
