/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SIM_H
#define SIM_H

/* Returns whether the case of this name is to run. It ends with passed() or fail(). */
__printf(1, 2) bool starting(const char *format, ...);
__printf(1, 2) void passed(const char *format, ...);

void run_explorer(bool deep);
void run_storms(bool deep);

#endif /* SIM_H */
