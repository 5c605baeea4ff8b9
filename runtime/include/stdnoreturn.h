/* C11 7.23: functions that do not return. */
#pragma once

#define noreturn _Noreturn
