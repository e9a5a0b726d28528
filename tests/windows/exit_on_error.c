/* Records to a full disk, and exits from on_error with the status that it is told of. */
#include <gpulap/gpulap.h>

#include <stdlib.h>
#include <unistd.h>

static void give_up(void *user, gpulap_status status, const char *message)
{
    (void)user;
    (void)message;
    exit((int)status);
}

int main(void)
{
    gpulap_session *session;
    gpulap_session_start(&GPULAP_SESSION_DESC(.path = "/dev/full", .on_error = give_up), &session);
    return pause();
}
