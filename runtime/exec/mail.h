/* Moves between ranks. Both cut a move into the same chunks, and each carries out its own half:
 *
 *     pack -> post -> sent        post -> received -> unpack
 *
 * Every command waits only for what comes earlier in an order that all ranks share. */
#ifndef EXEC_MAIL_H
#define EXEC_MAIL_H

#include "exec/submission.h"

/* Whether the move's other end is on another rank. */
bool move_is_mail(const engine *core, const plan_step *step, const plan_move *move);

/* Each is for all the step's moves from the source of this one. */
cleave_status mail_prepare(submission *job, const plan_step *step, const plan_move *move);
cleave_status mail_enqueue(submission *job, const plan_step *step, const plan_move *move);

#endif
